// Drawing a chart into its figure, again whenever its width or the colour scheme changes, and saving it.
"use strict";

function pageTheme() {
  const style = getComputedStyle(document.documentElement);
  const names = ["card", "ink", "muted", "line", "blue", "pale", "orange", "green", "pink"];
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
    axis: {
      ...text,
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

class Figure {
  // Charts are drawn one after another, so that the page answers between them and a later drawing always wins.
  static queue = Promise.resolve();

  // `specify(width, colours)` gives the specification, or null for nothing to draw.
  constructor(id, specify, onClick) {
    this.element = document.getElementById(id);
    this.chart = this.element?.querySelector(".chart");
    if (!this.chart) return; // the page leaves out what does not apply to this fit
    Object.assign(this, { specify, onClick });
    for (const button of this.element.querySelectorAll(".save button")) {
      button.addEventListener("click", () => this.save(button.dataset.format));
    }
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    new ResizeObserver(() => this.chart.clientWidth !== this.width && this.draw()).observe(this.chart);
    this.draw();
  }

  draw() {
    this.width = this.chart.clientWidth;
    if (this.waiting) return;
    this.waiting = true;
    this.chart.setAttribute("aria-busy", "true");
    Figure.queue = Figure.queue
      .then(() => new Promise((resume) => setTimeout(resume)))
      .then(() => this.embed())
      .catch(console.error);
  }

  async embed() {
    this.waiting = false;
    const { colours, config } = pageTheme();
    const spec = this.specify(this.width, colours);
    // Hold the height, or the page would jump while the chart is empty.
    this.chart.style.minHeight = `${this.chart.clientHeight}px`;
    this.embedded?.finalize();
    this.embedded = null;
    this.chart.replaceChildren();
    if (spec) {
      const description = this.element.querySelector("h3, h4").textContent;
      const sized = spec.hconcat ? {} : { width: this.width, autosize: { type: "fit", contains: "padding" } };
      // `ast` interprets expressions, since the page's security policy forbids compiling them.
      const options = { mode: "vega-lite", actions: false, renderer: "svg", ast: true, config };
      this.embedded = await vegaEmbed(this.chart, { description, padding: 2, ...sized, ...spec }, options);
      if (this.onClick)
        this.embedded.view.addEventListener("click", (_, item) => item?.datum && this.onClick(item.datum));
    }
    this.chart.style.minHeight = "";
    this.chart.setAttribute("aria-busy", String(this.waiting));
  }

  async save(format) {
    await Figure.queue;
    if (!this.embedded) return;
    const href = await this.embedded.view.toImageURL(format, format === "png" ? 2 : 1);
    Object.assign(document.createElement("a"), { href, download: `ojskill-${this.element.id}.${format}` }).click();
  }
}
