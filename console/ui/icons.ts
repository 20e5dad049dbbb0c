const SVG = 'http://www.w3.org/2000/svg';

/** Strokes on a grid of 20. */
const PATHS = {
  inbox: 'M3 11l2-7h10l2 7v5H3zM3 11h4l1 2h4l1-2h4',
  chart: 'M4 16v-5M8 16V4M12 16V8M16 16v-3',
  runs: 'M5 6.5v7M9 5h8M9 10h5M9 15h8M3.5 5a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0M3.5 15a1.5 1.5 0 1 0 3 0 1.5 1.5 0 1 0-3 0',
  terminal: 'M4 5l5 5-5 5M11 15h5',
  shield: 'M10 3l6 2v5c0 3-2 6-6 7-4-1-6-4-6-7V5zM8 10l1.5 1.5L12 8',
  key: 'M3 13a4 4 0 1 0 8 0 4 4 0 1 0-8 0M10 10l7-7M14 6l2 2',
  theme: 'M3 10a7 7 0 1 0 14 0 7 7 0 1 0-14 0M10 3v14M10 7h6M10 10h7M10 13h6',
  leave: 'M8 4H4v12h4M8 10h9M14 7l3 3-3 3',
  keyboard: 'M2 5h16v10H2zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 12h6',
  search: 'M4 9a5 5 0 1 0 10 0A5 5 0 1 0 4 9M13 13l4 4',
  allow: 'M4 10l4 4 8-8',
  review: 'M3 10a7 7 0 1 0 14 0 7 7 0 1 0-14 0M10 6v4l3 2',
  deny: 'M5 5l10 10M15 5L5 15',
  alert: 'M10 3l8 14H2zM10 8v4M10 14.5v.1',
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const [svg, path] = [document.createElementNS(SVG, 'svg'), document.createElementNS(SVG, 'path')];
  svg.setAttribute('viewBox', '0 0 20 20');
  svg.ariaHidden = 'true';
  path.setAttribute('d', PATHS[name]);
  svg.append(path);
  return svg;
}
