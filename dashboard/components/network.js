// Streamlit calls the default export at each rerun. The drawing lives on `window`, so that it is
// updated in place, and so that zoom and dragged nodes outlast a visit to another view.

const FRESH = "#009e73";
const LARGEST_FIT = 1.15;

export default function (component) {
  const drawings = (window.k2gaNetworks ??= {});
  const { key } = component.data;
  const waiting = (window.k2gaWaiting ??= {});
  clearTimeout(waiting[key]);
  (function whenLoaded() {
    if (window.vis) (drawings[key] ??= new Drawing()).update(component);
    else waiting[key] = setTimeout(whenLoaded, 15);
  })();
}

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class Drawing {
  constructor() {
    this.root = document.createElement("div");
    const stage = element("div", this.root, { className: "stage" });
    this.canvas = element("div", stage, { className: "canvas" });
    this.hint = element("div", stage, { className: "hint" });
    this.legend = element("div", this.root, { className: "legend" });
    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.sent = new Map();
    this.dragged = new Map();
    this.network = new vis.Network(this.canvas, { nodes: this.nodes, edges: this.edges }, {});

    const tools = element("div", stage, { className: "tools" });
    const tool = (textContent, title, onclick) =>
      element("button", tools, { textContent, title, onclick });
    tool("+", "Zoom in", () => this.zoom(1.4));
    tool("−", "Zoom out", () => this.zoom(1 / 1.4));
    tool("Fit", "Show the whole network", () => this.fit());
    this.tidy = tool("Tidy", "Arrange the nodes afresh, for the present edges", () => {
      this.dragged.clear();
      this.layout = null;
      this.send("tidy", true);
    });

    this.canvas.addEventListener("pointerleave", () => this.hush());
    this.network.on("click", (event) => this.click(event));
    this.network.on("hoverEdge", ({ edge }) => this.say("edge", this.edges.get(edge)));
    this.network.on("hoverNode", () => this.say("node"));
    this.network.on("blurEdge", () => this.say());
    this.network.on("blurNode", () => this.say());
    this.network.on("dragEnd", ({ nodes }) => this.dropped(nodes));
    this.network.on("zoom", () => (this.moved = true));
    this.network.on("resize", () => this.moved || setTimeout(() => this.fit()));
    // A change of theme reaches the page without a rerun.
    setInterval(() => this.root.isConnected && this.theme !== this.themeNow() && this.paint(), 500);
  }

  update({ data, parentElement, setTriggerValue }) {
    const foundBefore = this.data?.found;
    Object.assign(this, { data, send: setTriggerValue });
    this.tidy.hidden = !data.tidy;
    this.canvas.style.height = `${data.height}px`;
    if (this.root.parentNode !== parentElement) parentElement.appendChild(this.root);
    this.network.setSize("100%", "100%");
    this.paint();

    const layout = JSON.stringify(data.nodes);
    if (layout !== this.layout) {
      this.layout = layout;
      // The last few layouts, so that leaving a Markov blanket brings the user's own places back.
      if (this.dragged.size > 8) this.dragged.delete(this.dragged.keys().next().value);
      replace(this.nodes, data.nodes.map((node) => ({ ...node, ...this.dragged.get(layout)?.[node.id] })));
      this.fit();
    }
    const found = this.nodes.get(data.found ?? "") ? [data.found] : [];
    this.network.selectNodes(found, false);
    if (found.length && data.found !== foundBefore && this.network.getScale() < 0.5) {
      this.network.focus(data.found, { scale: 0.8, locked: false });
      this.moved = true;
    }
  }

  themeNow() {
    const text = getComputedStyle(this.legend).color.match(/\d+/g) ?? [0];
    return text[0] > 128 ? "dark" : "light";
  }

  paint() {
    const theme = this.themeNow();
    const { palette, options } = this.data.themes[theme];
    if (theme !== this.theme) {
      this.theme = theme;
      this.network.setOptions(options);
      this.network.setOptions({
        interaction: { selectConnectedEdges: false },
        nodes: { color: { highlight: { border: palette.required } } },
        edges: { font: { color: palette.text, strokeColor: palette.background, size: 13 } },
      });
    }
    const dense = this.data.edges.length > 2.5 * this.data.nodes.length;
    const edges = this.data.edges.map((edge) => {
      const color = edge.color ?? (edge.fresh && edge.role === "edge" ? FRESH : palette[edge.role]);
      const id = JSON.stringify([edge.from, edge.to]);
      const opacity = dense && color === palette.edge ? 0.5 : 1;
      return { ...edge, id, color: { color, opacity, highlight: color, hover: palette.border } };
    });
    const sent = new Map(edges.map((edge) => [edge.id, JSON.stringify(edge)]));
    this.edges.remove([...this.sent.keys()].filter((id) => !sent.has(id)));
    this.edges.update(edges.filter(({ id }) => sent.get(id) !== this.sent.get(id)));
    if ([...this.sent.keys()].some((id) => !sent.has(id))) this.hush();
    this.sent = sent;
    this.legend.replaceChildren(...this.data.legend.map((sample) => key(sample, palette)));
  }

  fit() {
    this.network.fit({ maxZoomLevel: LARGEST_FIT });
    this.moved = false;
  }

  zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor });
    this.moved = true;
  }

  dropped(nodes) {
    this.moved = true;
    const places = nodes.length ? this.network.getPositions(nodes) : {};
    this.dragged.set(this.layout, { ...this.dragged.get(this.layout), ...places });
  }

  say(kind, edge) {
    const hint = this.data.hints[kind] ?? "";
    this.hint.textContent = hint.replace(/\{(from|to)\}/g, (_, end) => edge[end]);
    this.canvas.style.cursor = hint ? "pointer" : "";
  }

  // vis-network leaves its tooltip up when the edge goes, or when the pointer leaves the canvas.
  hush() {
    this.say();
    this.canvas.querySelector(".vis-tooltip")?.style.setProperty("visibility", "hidden");
  }

  click({ pointer }) {
    const node = this.network.getNodeAt(pointer.DOM);
    const id = this.network.getEdgeAt(pointer.DOM);
    if (node !== undefined) {
      if (this.data.hints.node) this.send("clicked", [node]);
    } else if (id !== undefined && this.data.hints.edge) {
      this.send("clicked", JSON.parse(id));
    }
  }
}

function replace(set, items) {
  const kept = new Set(items.map(({ id }) => id));
  set.remove(set.getIds().filter((id) => !kept.has(id)));
  set.update(items);
}

function key({ width, head, required, text }, palette) {
  const colour = required ? palette.required : palette.edge;
  const item = document.createElement("span");
  item.innerHTML = `<svg width="26" height="10" fill="${colour}">
    <path d="M0 5H${head ? 19 : 26}" stroke="${colour}" stroke-width="${Number(width)}"/>
    ${head ? '<path d="M17 1l9 4-9 4z"/>' : ""}${required ? '<circle cx="3" cy="5" r="3"/>' : ""}
  </svg>`;
  item.append(text);
  return item;
}
