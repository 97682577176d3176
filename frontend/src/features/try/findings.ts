import type { Schemas } from "@/api/types";
import type { Finding } from "@/ui/Answer";

/** A box is left, top, right and bottom, or else the x and y of each corner. */
function cornersOf(coordinate: number[]): number[][] {
  if (coordinate.length > 4) return coordinate.flatMap((x, index) => (index % 2 ? [] : [[x, coordinate[index + 1]!]]));
  const [left, top, right, bottom] = coordinate as [number, number, number, number];
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** The answer of any task, as a list. */
export function findingsOf(result: Schemas["Prediction"]): Finding[] {
  const { class_ids = [], boxes = [], classes = [], dt_polys = [], rec_text } = result;
  const pixels = classes.reduce((sum, each) => sum + each.pixels, 0);
  return [
    ...class_ids.map((id, index) => ({
      text: result.label_names?.[index] ?? `Class ${id}`,
      score: result.scores?.[index],
    })),
    ...boxes.map((box) => ({
      text: box.label,
      score: box.score,
      classId: box.cls_id,
      corners: cornersOf(box.coordinate),
    })),
    ...classes.map((each) => ({ text: each.label, score: each.pixels / pixels, drawnIn: each.color })),
    ...dt_polys.map((corners, index) => ({ text: "", score: result.dt_scores?.[index], corners })),
    ...(rec_text ? [{ text: rec_text, score: result.rec_score }] : []),
  ];
}
