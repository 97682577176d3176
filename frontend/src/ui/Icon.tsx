const PATHS = {
  alert: "M12 4 21 19.5H3zM12 10v4M12 16.8v.1",
  book: "M12 6.5C10 5 7 4.5 4 5v13c3-.5 6 0 8 1.5 2-1.5 5-2 8-1.5V5c-3-.5-6 0-8 1.5v13",
  check: "m5 12.5 4.5 4.5L19 7.5",
  close: "m6 6 12 12M18 6 6 18",
  compare: "M4 8h14m-3-4 4 4-4 4M20 16H6m3-4-4 4 4 4",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  cut: "M4 6.5a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M4 17.5a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M8.5 8 20 18M8.5 16 20 6",
  down: "M12 5v14m-5-5 5 5 5-5",
  download: "M12 4v11m-4.5-4.5L12 15l4.5-4.5M5 19.5h14",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  graph: "M9 3h6v5H9zM3 16h6v5H3zM15 16h6v5h-6zM12 8v4M6 16v-4h12v4",
  info: "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 11v5M12 8v.1",
  key: "M3 15.5a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M11 12l9-8M16.5 7.5l3 3",
  leave: "M10 4H5v16h5M10 12h10m-4-4 4 4-4 4",
  minus: "M5 12h14",
  model: "m12 3 8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  picture: "M3.5 5h17v14h-17zM4 17l5.5-5.5 4 4 2.5-2.5 4 4M15.5 9v.1",
  pin: "M8 4h8M9.5 4v6L6 14.5h12L14.5 10V4M12 14.5V21",
  pipeline: "M3 4h7v6H3zM14 14h7v6h-7zM10 7h4.5a3 3 0 0 1 3 3v4M6.5 10v4a3 3 0 0 0 3 3H14",
  play: "M7.5 5v14L19 12z",
  plus: "M5 12h14M12 5v14",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  screen: "M3.5 5h17v11h-17zM8.5 20h7M12 16v4",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
  sun: "M8 12a4 4 0 1 0 8 0 4 4 0 1 0-8 0M12 3v1.5M12 19.5V21M3 12h1.5M19.5 12H21M5.6 5.6l1 1M17.4 17.4l1 1M5.6 18.4l1-1M17.4 6.6l1-1",
  table: "M4 5h16v14H4zM4 10h16M10 10v9",
  tag: "M4 4h7.5l9 9-7.5 7.5-9-9zM8.5 8.5v.1",
  timer: "M4.5 13.5a7.5 7.5 0 1 0 15 0 7.5 7.5 0 1 0-15 0M12 9.5v4l2.5 1.5M9.5 3h5",
  trash: "M4.5 7h15M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  undo: "M8.5 5 4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H11",
  up: "M12 19V5m-5 5 5-5 5 5",
  upload: "M12 15V4M7.5 8.5 12 4l4.5 4.5M4.5 15v4.5h15V15",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name, size = 16 }: { name: IconName; size?: number }) {
  return (
    <svg width={size} height={size} viewBox="0 0 24 24" aria-hidden="true">
      <path
        d={PATHS[name]}
        fill="none"
        stroke="currentColor"
        strokeWidth="1.8"
        strokeLinecap="round"
        strokeLinejoin="round"
      />
    </svg>
  );
}
