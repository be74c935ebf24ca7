// Draw the charts, mark what scrolls, and prepare the page for paper.

// A chart that is still too wide shrinks to this share of its size, and then scrolls.
const LEAST_SCALE = 0.75;
// In pixels, of the text of an A4 page.
const PAPER_WIDTH = 680;
const FONT = getComputedStyle(document.body).fontFamily;
const CONFIG = {
  font: FONT,
  padding: 2,
  view: { continuousWidth: 300, continuousHeight: 300, stroke: "#dde2e7" },
  axisX: { labelSeparation: 6 },
  axis: {
    domainColor: "#aab4be",
    tickColor: "#aab4be",
    gridColor: "#edf0f3",
    labelColor: "#3d4a57",
    labelFontSize: 11,
    titleColor: "#1c2733",
    titleFontSize: 12,
    titleFontWeight: 500,
  },
  legend: { labelFontSize: 12, labelSeparation: 8, titleFontSize: 12, titleFontWeight: 600 },
};

const all = (selector) => [...document.querySelectorAll(selector)];
const views = new Map();

// Each chart that is drawn moves what is under it. So the page is held at its anchor until the last
// one is there, or the reader takes over.
let isHeld = Boolean(location.hash || history.state);
const anchor = () => document.getElementById(location.hash.slice(1)) ?? document.body;

function holdWhileDrawing() {
  isHeld = document.body.dataset.charts === "drawing";
}

function holdPlace() {
  if (!isHeld) return;
  const margin = parseFloat(getComputedStyle(anchor()).scrollMarginTop);
  // In a notebook, scrollIntoView would move the notebook too.
  scrollBy(0, anchor().getBoundingClientRect().top - (history.state?.anchorTop ?? margin));
}

for (const input of ["wheel", "touchmove", "pointerdown", "keydown"]) {
  addEventListener(input, () => (isHeld = false), { passive: true });
}
addEventListener("hashchange", holdWhileDrawing);
// For a reload, in which the browser would seek the reader's place on a page without its charts.
addEventListener("scrollend", () => {
  if (!isHeld) history.replaceState({ anchorTop: anchor().getBoundingClientRect().top }, "");
});

// A title wraps in HTML, which it cannot do in a chart.
function caption(title, heading) {
  const parts = [title?.text ?? title, title?.subtitle].map((lines) => [lines].flat().join(" "));
  const sentences = parts.filter((part) => part && part !== heading);
  return sentences.map((part) => (part.endsWith(".") ? part : `${part}.`)).join(" ");
}

async function draw(figure) {
  const { title, ...original } = JSON.parse(figure.querySelector("script").textContent);
  const heading = figure.closest(".exhibit").querySelector("h3").textContent;
  figure.querySelector("figcaption").textContent = caption(title, heading);
  const box = figure.querySelector(".box");
  const room = box.clientWidth;
  const spec = arranged(original, room);
  const holder = box.firstElementChild ?? box.appendChild(document.createElement("div"));
  const options = { mode: "vega-lite", renderer: "svg", actions: false, config: CONFIG };
  // Only a drawing tells how much room the labels and legends take.
  for (let tries = 1; ; tries++) {
    views.get(figure)?.finalize();
    views.set(figure, await vegaEmbed(holder, spec, options));
    const svg = holder.querySelector("svg");
    const width = Number(svg.getAttribute("width"));
    Object.assign(svg.style, { maxWidth: "100%", minWidth: `${width * LEAST_SCALE}px` });
    if (width <= room * 1.05 || tries === 3 || !narrowBy(spec, width - room)) return;
  }
}

// In a notebook's hidden tab the page has no width, and no event tells when it has one again.
async function widthOnceShown() {
  const main = document.querySelector("main");
  while (!main.clientWidth) await new Promise(requestAnimationFrame);
  return main.clientWidth;
}

async function drawAll() {
  document.body.dataset.charts = "drawing";
  for (const figure of all("figure.chart")) {
    await widthOnceShown();
    try {
      await draw(figure);
    } catch (error) {
      console.error(error);
      figure.querySelector("figcaption").textContent = `This chart could not be drawn: ${error}`;
    }
    holdPlace();
    // The page stays responsive between charts.
    await new Promise((resume) => setTimeout(resume));
  }
  all(".scroller").forEach(markScrolling);
  holdPlace();
  isHeld = false;
  document.body.dataset.charts = "drawn";
}

function markScrolling(scroller) {
  const box = scroller.querySelector(".box");
  const isWide = box.scrollWidth > box.clientWidth + 1;
  const isTall = box.scrollHeight > box.clientHeight + 1;
  const cue = scroller.querySelector(".cue");
  const ways = [isWide && "sideways →", isTall && "down ↓"].filter(Boolean);
  cue.textContent = `Scroll ${ways.join(" and ")} for more`;
  cue.hidden = ways.length === 0;
  // So that the keyboard can scroll it.
  box.tabIndex = cue.hidden ? -1 : 0;
  scroller.classList.toggle("more-right", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
}

for (const scroller of all(".scroller")) {
  const box = scroller.querySelector(".box");
  box.addEventListener("scroll", () => markScrolling(scroller), { passive: true });
  new ResizeObserver(() => requestAnimationFrame(() => markScrolling(scroller))).observe(box);
}

// Under the box, a table's notes wrap at the page's width, and need no scrolling.
for (const foot of all(".gt_table tfoot")) {
  const notes = Object.assign(document.createElement("p"), { className: "table-notes" });
  notes.textContent = foot.textContent;
  foot.closest(".scroller").append(notes);
  foot.remove();
}

// CSS cannot let only the long names break.
for (const cell of all(".gt_col_heading, .gt_row.gt_left")) {
  cell.classList.toggle("long", cell.textContent.split(" ").some(isLong));
}

// In a notebook's frame, a link would be read against the notebook's address, and load that.
for (const link of all("a[href^='#']")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    location.hash = link.getAttribute("href");
    anchor().scrollIntoView();
    history.replaceState(null, "");
    holdWhileDrawing();
  });
}

let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = all("details.printed:not([open])");
  for (const fold of unfolded) fold.open = true;
  for (const table of all(".gt_table")) {
    // Its narrowest, in the type of the screen, which is larger than that of paper.
    Object.assign(table.style, { width: "min-content", minWidth: "0" });
    table.style.setProperty("--print-zoom", Math.min(PAPER_WIDTH / table.offsetWidth, 1));
    Object.assign(table.style, { width: "", minWidth: "" });
  }
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});

// One drawing at a time, and again only when the width has changed, as when a phone is turned.
let drawnWidth = 0;
let drawing = Promise.resolve();
function redraw() {
  drawing = drawing.then(async () => {
    const width = await widthOnceShown();
    if (width === drawnWidth || matchMedia("print").matches) return;
    drawnWidth = width;
    return drawAll();
  });
}
addEventListener("resize", () => setTimeout(redraw, 200));
redraw();
