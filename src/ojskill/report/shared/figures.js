// Drawing a chart into its figure, again whenever its width or the colour scheme changes, and saving it.
"use strict";

function pageTheme() {
  const style = getComputedStyle(document.documentElement);
  const names = [
    "card",
    "ink",
    "muted",
    "line",
    "blue",
    "pale",
    "orange",
    "green",
    "pink",
    "violet",
    "cyan",
    "gold",
    "brown",
  ];
  const colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
  const text = {
    labelColor: colours.muted,
    labelFontSize: 11.5,
    titleColor: colours.muted,
    titleFontSize: 12,
    titleFontWeight: 500,
  };
  const config = {
    font: style.fontFamily,
    background: colours.card,
    view: { stroke: null },
    text: { fontSize: 12.5 },
    title: { anchor: "start", color: colours.ink, fontSize: 17, offset: 14, subtitleColor: colours.muted },
    axis: {
      ...text,
      aria: false, // the library would describe it in English
      domain: false,
      ticks: false,
      gridColor: colours.line,
      labelPadding: 6,
      titlePadding: 8,
      tickCount: 6,
      labelSeparation: 6,
    },
    legend: {
      ...text,
      aria: false,
      title: null,
      orient: "top",
      labelColor: colours.ink,
      labelFontSize: 12,
      offset: 10,
      columnPadding: 12,
    },
  };
  return { colours, config };
}

const SAVED_WIDTH = 900; // the same from a phone as from a desk
const SAVED_LINE = /.{1,125}(?:\s+|$)|.{1,62}/gu; // what fits that width; Japanese has no spaces and wider letters

async function embedChart(target, specify, width, more) {
  const { colours, config } = pageTheme();
  const spec = specify(width, colours);
  if (!spec) return null;
  const fit = more.title ? "fit-x" : "fit";
  const sized = spec.hconcat ? {} : { width, autosize: { type: fit, contains: "padding" } };
  // The security policy forbids compiled expressions, which `ast` interprets, and injected styles.
  const confined = { ast: true, defaultStyle: false, tooltip: { disableDefaultStyle: true } };
  const options = { mode: "vega-lite", actions: false, renderer: "svg", config, ...confined };
  return vegaEmbed(target, { padding: 2, ...sized, ...spec, ...more }, options);
}

class Figure {
  // Charts are drawn one after another, so that the page answers between them and a later drawing always wins.
  // The first waits for the page to load, since the chart library may come last.
  static queue = new Promise((resume) => addEventListener("load", resume));
  static made = new Map();

  // `specify(width, colours)` gives the specification, or null for nothing to draw. `subject` says whose chart it is.
  static show(id, specify, { subject, onClick } = {}) {
    if (!byId(id)) return; // a page leaves out what does not apply to its fit
    if (!Figure.made.has(id)) Figure.made.set(id, new Figure(byId(id)));
    Object.assign(Figure.made.get(id), { specify, subject, onClick }).draw();
  }

  constructor(figure) {
    this.element = figure;
    this.title = figure.querySelector(".heading > :first-child").textContent;
    for (const button of figure.querySelectorAll(".save button")) {
      button.addEventListener("click", () => this.save(button.dataset.format));
    }
    this.chart = figure.querySelector(".chart");
    if (!this.chart) return; // a table stands in for it on the page
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    new ResizeObserver(() => this.chart.clientWidth !== this.width && this.draw()).observe(this.chart);
  }

  draw() {
    this.width = this.chart?.clientWidth;
    if (this.waiting || !this.width) return;
    this.waiting = true;
    this.chart.setAttribute("aria-busy", "true");
    Figure.queue = Figure.queue
      .then(() => new Promise((resume) => setTimeout(resume)))
      .then(() => this.embed())
      .catch(console.error);
  }

  async embed() {
    this.waiting = false;
    // Hold the height, or the page would jump while the chart is empty.
    this.chart.style.minHeight = `${this.chart.clientHeight}px`;
    this.embedded?.finalize();
    this.chart.replaceChildren();
    this.embedded = this.width
      ? await embedChart(this.chart, this.specify, this.width, { description: this.title })
      : null;
    this.embedded?.view.addEventListener("click", (_, item) => item?.datum && this.onClick?.(item.datum));
    this.chart.style.minHeight = "";
    this.chart.setAttribute("aria-busy", String(this.waiting));
  }

  // A saved chart leaves the page behind, so it takes along its title, its subject and the caption as its key.
  async save(format) {
    await Figure.queue;
    const caption = this.element.querySelector("figcaption").innerText.replace(/\s+/g, " ").trim();
    const title = {
      text: [this.title, this.subject, DATA.site].filter(Boolean).join(" · "),
      subtitle: caption.match(SAVED_LINE) ?? [],
    };
    const embedded = await embedChart(element("div"), this.specify, SAVED_WIDTH, { title, padding: 16 });
    if (!embedded) return;
    const href = await embedded.view.toImageURL(format, format === "png" ? 2 : 1);
    embedded.finalize();
    const download = `${["ojskill", this.element.id, this.subject].filter(Boolean).join("-")}.${format}`;
    element("a", { href, download }).click();
  }
}
