import { layOut, type Sketch } from "./layout";

onmessage = ({ data }: MessageEvent<Sketch>) => postMessage(layOut(data));
