import { millis } from "@/lib/format";
import { Icon } from "./Icon";

export const Timing = ({ ms }: { ms: number }) => (
  <span className="badge" role="status" title="From sending the request to having read the reply, in this browser">
    <Icon name="timer" size={13} />
    {millis(ms)} round trip
  </span>
);
