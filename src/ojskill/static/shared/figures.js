// Drawing a chart into its figure, again whenever its width or the colour scheme changes, and saving it.

import { SITE } from "./data.js";
import { element, find, findAll } from "./dom.js";

/** @import { Embed, Embedded, Spec, Specify } from "./types.js" */
/** @typedef {{specify: Specify, subject?: string, onClick?: (datum: {name: string}) => void}} Drawing */

/**
 * The chart library is large, so it loads beside the modules and holds up nothing but the charts. It is a plain script,
 * which the report can inline, and it has run once the page has loaded.
 * @type {Promise<Embed>}
 */
const library = new Promise((resolve) => addEventListener("load", () => resolve(Reflect.get(window, "vegaEmbed"))));

function pageTheme() {
  const style = getComputedStyle(document.documentElement);
  const names = "card ink muted line blue pale orange green pink violet cyan gold brown".split(" ");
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

/** @param {HTMLElement} target @param {Specify} specify @param {number} width @param {Spec} more */
async function embedChart(target, specify, width, more) {
  const { colours, config } = pageTheme();
  const spec = specify(width, colours);
  if (!spec) return null;
  const fit = more.title ? "fit-x" : "fit";
  const sized = spec.hconcat ? {} : { width, autosize: { type: fit, contains: "padding" } };
  // The security policy forbids compiled expressions, which `ast` interprets, and injected styles.
  const confined = { ast: true, defaultStyle: false, tooltip: { disableDefaultStyle: true } };
  const options = { mode: "vega-lite", actions: false, renderer: "svg", config, ...confined };
  return (await library)(target, { padding: 2, ...sized, ...spec, ...more }, options);
}

/**
 * Charts are drawn one after another, so that the page answers between them and a later drawing always wins.
 * @type {Promise<unknown>}
 */
let queue = library;

class Figure {
  width = 0;
  waiting = false;
  /** @type {Embedded | null} */
  embedded = null;

  /** @param {HTMLElement} figure @param {Drawing} drawing */
  constructor(figure, drawing) {
    this.element = figure;
    this.drawing = drawing;
    this.title = find(figure, ".heading > :first-child").textContent;
    for (const button of findAll(figure, ".save button")) {
      button.addEventListener("click", () => this.save(String(button.dataset.format)));
    }
    const chart = findAll(figure, ".chart").at(0);
    this.chart = chart;
    if (!chart) return; // a table stands in for it on the page
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    new ResizeObserver(() => chart.clientWidth !== this.width && this.draw()).observe(chart);
  }

  draw() {
    const { chart } = this;
    this.width = chart?.clientWidth ?? 0;
    if (!chart || this.waiting || !this.width) return;
    this.waiting = true;
    chart.ariaBusy = "true";
    queue = queue
      .then(() => new Promise((resume) => setTimeout(resume)))
      .then(() => this.embed(chart))
      .catch(console.error);
  }

  /** @param {HTMLElement} chart */
  async embed(chart) {
    this.waiting = false;
    // Hold the height, or the page would jump while the chart is empty.
    chart.style.minHeight = `${chart.clientHeight}px`;
    this.embedded?.finalize();
    chart.replaceChildren();
    const { specify, onClick } = this.drawing;
    this.embedded = this.width ? await embedChart(chart, specify, this.width, { description: this.title }) : null;
    this.embedded?.view.addEventListener("click", (_, item) => item?.datum && onClick?.(item.datum));
    chart.style.minHeight = "";
    chart.ariaBusy = String(this.waiting);
  }

  /**
   * A saved chart leaves the page behind, so it takes along its title, its subject and the caption as its key.
   * @param {string} format
   */
  async save(format) {
    await queue;
    const { specify, subject } = this.drawing;
    // biome-ignore lint/performance/useDomNodeTextContent: The hidden sentences of a caption do not apply.
    const caption = find(this.element, "figcaption").innerText.replace(/\s+/g, " ").trim();
    const title = {
      text: [this.title, subject, SITE.site].filter(Boolean).join(" · "),
      subtitle: caption.match(SAVED_LINE) ?? [],
    };
    const embedded = await embedChart(element("div"), specify, SAVED_WIDTH, { title, padding: 16 });
    if (!embedded) return;
    const href = await embedded.view.toImageURL(format, format === "png" ? 2 : 1);
    embedded.finalize();
    const download = `${["ojskill", this.element.id, subject].filter(Boolean).join("-")}.${format}`;
    element("a", { href, download }).click();
  }
}

/** @type {Map<string, Figure>} */
const figures = new Map();

/**
 * @param {string} id
 * @param {Specify} specify
 * @param {Omit<Drawing, "specify">} more `subject` says whose chart it is.
 */
export function showFigure(id, specify, more = {}) {
  const [place, drawing] = [document.getElementById(id), { specify, ...more }];
  if (!place) return; // a page leaves out what does not apply to its fit
  const figure = figures.get(id) ?? new Figure(place, drawing);
  figures.set(id, figure);
  figure.drawing = drawing;
  figure.draw();
}
