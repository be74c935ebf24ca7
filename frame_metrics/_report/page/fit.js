// Lay a Vega-Lite chart out for the width that the page has for it.

// In pixels: the narrowest panel that is worth a column, the narrowest of all, an axis and a legend.
const COLUMN_PANEL = 210;
const LEAST_PANEL = 130;
const AXIS = 60;
const LEGEND = 160;
// Under this width, a legend goes above its chart and long labels are cut short.
const NARROW = 600;

function partsOf(spec) {
  return spec.concat ?? spec.hconcat ?? spec.vconcat ?? (spec.spec ? [spec.spec] : []);
}

function everyView(spec) {
  return [spec, ...[...partsOf(spec), ...(spec.layer ?? [])].flatMap(everyView)];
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

function makeNarrow(spec, room) {
  const legend = { orient: "top", columns: 1 };
  for (const view of everyView(spec)) {
    for (const [name, channel] of Object.entries(view.encoding ?? {})) {
      if (channel.legend) Object.assign(channel.legend, { ...legend, labelLimit: room * 0.65 });
      if (name === "y" && channel.axis?.labelLimit) {
        channel.axis.labelLimit = Math.min(channel.axis.labelLimit, room * 0.45);
      }
    }
  }
  spec.config = {
    ...spec.config,
    legend: { ...spec.config?.legend, ...legend, layout: { top: { direction: "vertical" } } },
    header: { ...spec.config?.header, labelLimit: room - AXIS },
  };
}

// A lone series over time has more to show in a wider panel.
function widenOverTime(spec, room) {
  if (spec.width && everyView(spec).some((view) => view.encoding?.x?.type === "temporal")) {
    spec.width = Math.max(spec.width, room - AXIS - LEGEND);
  }
}

// A copy of the chart, arranged for the room.
function arranged(original, room) {
  const { datasets, ...layout } = original;
  const spec = { ...structuredClone(layout), datasets };
  reflow(spec, room);
  if (room < NARROW) makeNarrow(spec, room);
  else widenOverTime(spec, room);
  return spec;
}

function panelsAcross(spec) {
  return (spec.columns ?? 1) * Math.max(1, ...partsOf(spec).map(panelsAcross));
}

// Take this many pixels from the chart's panels, and say whether any had some to give.
function narrowBy(spec, excess) {
  const each = Math.ceil(excess / panelsAcross(spec));
  const panels = everyView(spec).filter((view) => view.width > LEAST_PANEL);
  for (const panel of panels) {
    const width = Math.max(panel.width - each, LEAST_PANEL);
    // A square panel has the same scale on both axes.
    if (panel.height === panel.width) panel.height = width;
    panel.width = width;
  }
  return panels.length > 0;
}
