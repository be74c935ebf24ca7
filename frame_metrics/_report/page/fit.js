// Lay a Vega-Lite chart out for the width that the page has for it.

// In pixels: the narrowest panel that is worth a column, the narrowest of all, an axis, and a margin.
const COLUMN_PANEL = 210;
const LEAST_PANEL = 130;
const AXIS = 60;
const MARGIN = 80;
// Under this width, a legend goes above its chart.
const NARROW = 600;

function partsOf(spec) {
  return spec.concat ?? spec.hconcat ?? spec.vconcat ?? (spec.spec ? [spec.spec] : []);
}

function everyView(spec) {
  return [spec, ...[...partsOf(spec), ...(spec.layer ?? [])].flatMap(everyView)];
}

function channelsOf(spec) {
  return everyView(spec).flatMap((view) => Object.values(view.encoding ?? {}));
}

function hasX(spec, ...types) {
  return everyView(spec).some((view) => types.includes(view.encoding?.x?.type));
}

// Columns of cells, as in a confusion matrix, need the width that they were given.
function elasticPanels(spec) {
  return everyView(spec).filter((view) => view.width > 0 && !hasX(view, "nominal", "ordinal"));
}

function isLong(name) {
  return name.length > 24;
}

function hasLongLegend(spec) {
  const domains = channelsOf(spec).map((channel) => channel.legend && channel.scale?.domain);
  return domains.filter(Array.isArray).flat().some(isLong);
}

// Put no more panels side by side than the room holds.
function reflow(spec, room) {
  if (spec.hconcat) {
    Object.assign(spec, { concat: spec.hconcat, columns: spec.hconcat.length });
    delete spec.hconcat;
  }
  if (spec.concat || spec.facet?.field) {
    const most = Math.max(Math.floor(room / (COLUMN_PANEL + AXIS)), 1);
    spec.columns = Math.min(spec.columns ?? spec.concat?.length ?? most, most);
  }
  for (const part of partsOf(spec)) reflow(part, room / (spec.columns ?? 1));
}

function makeNarrow(spec) {
  const legend = { orient: "top", columns: 1 };
  for (const channel of channelsOf(spec).filter((channel) => channel.legend)) {
    Object.assign(channel.legend, legend);
  }
  // A wide legend then reaches back over the axis, and not out past the panel.
  const top = { direction: "vertical", anchor: hasLongLegend(spec) ? "end" : "start" };
  spec.config = { ...spec.config, legend: { ...spec.config?.legend, ...legend, layout: { top } } };
}

// Charts come in a size that suits a phone, and grow where there is more room.
function makeWide(spec, room) {
  const each = (room - MARGIN) / panelsAcross(spec) - AXIS;
  for (const panel of elasticPanels(spec).filter((panel) => panel.width < each)) {
    const growth = hasX(panel, "temporal") ? Infinity : isSquare(panel) ? 1.25 : 1.7;
    setWidth(panel, Math.min(panel.width * growth, each));
  }
  if (hasLongLegend(spec)) return;
  for (const channel of channelsOf(spec)) {
    if (channel.legend?.orient === "top") channel.legend.columns = 3;
  }
}

// Such a panel has the same scale on both axes.
function isSquare(panel) {
  return panel.height === panel.width;
}

function setWidth(panel, width) {
  if (isSquare(panel)) panel.height = Math.floor(width);
  panel.width = Math.floor(width);
}

// A copy of the chart, arranged for the room.
function arranged(original, room) {
  const { datasets, ...layout } = original;
  const spec = { ...structuredClone(layout), datasets };
  reflow(spec, room);
  if (room < NARROW) makeNarrow(spec);
  else makeWide(spec, room);
  return spec;
}

function panelsAcross(spec) {
  return (spec.columns ?? 1) * Math.max(1, ...partsOf(spec).map(panelsAcross));
}

// Take this many pixels from the chart's panels, and say whether any had some to give.
function narrowBy(spec, excess) {
  const each = Math.ceil(excess / panelsAcross(spec));
  const panels = elasticPanels(spec).filter((panel) => panel.width > LEAST_PANEL);
  for (const panel of panels) setWidth(panel, Math.max(panel.width - each, LEAST_PANEL));
  return panels.length > 0;
}
