// Streamlit calls the default export at each rerun. The drawing lives on `window`, so that it is
// updated in place, and so that zoom and dragged nodes outlast a visit to another view.

const FRESH = "#009e73";
const LARGEST_FIT = 1.15;
const READABLE = 0.66; // the least zoom at which names can be read
const OVERVIEW_NODES = 100; // a larger network opens whole, without its names
const SETTLING = 500; // milliseconds after a move in which a tap may have been aimed elsewhere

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
    tool("Fit", "Show the whole network", () => this.fit(true));
    this.tidy = tool("Tidy", "Arrange the nodes afresh, for the present edges", () => {
      this.dragged.clear();
      this.layout = null;
      this.send("tidy", true);
    });

    this.canvas.addEventListener("pointermove", (event) => this.aim(event));
    this.canvas.addEventListener("pointerdown", (event) => this.aimed || this.aim(event));
    this.canvas.addEventListener("pointerleave", () => this.leave());
    this.network.on("click", () => this.click());
    this.network.on("dragEnd", ({ nodes }) => this.dropped(nodes));
    this.network.on("zoom", () => (this.moved = true));
    this.network.on("resize", () => this.moved || setTimeout(() => this.fit()));
    // A change of theme reaches the page without a rerun.
    setInterval(() => this.root.isConnected && this.theme !== this.themeNow() && this.paint(), 500);
  }

  update({ data, parentElement, setTriggerValue }) {
    if (data.sent < this.data?.sent) data = this.data; // frames can arrive out of order
    const before = String(this.data?.selected);
    Object.assign(this, { data, send: setTriggerValue });
    this.tidy.hidden = !data.tidy;
    this.canvas.style.height = `${data.height}px`;
    if (this.root.parentNode !== parentElement) parentElement.appendChild(this.root);
    this.network.setSize("100%", "100%");
    this.paint();

    this.arrange();
    this.mark();
    const [node, other] = this.selected;
    if (node && !other && node !== before && !this.inView(node)) {
      this.network.focus(node, { scale: Math.max(0.8, this.network.getScale()), locked: false });
      this.moved = true;
    }
  }

  // Nodes hold still under the pointer, so that what is aimed at is what is clicked.
  arrange() {
    const { nodes } = this.data;
    const layout = JSON.stringify(nodes);
    const sameNodes = nodes.length === this.nodes.length && nodes.every(({ id }) => this.nodes.get(id));
    if (layout === this.layout || (this.aimed && sameNodes)) return;
    this.layout = layout;
    this.arrangedAt = performance.now();
    // The last few layouts, so that leaving a Markov blanket brings the user's own places back.
    if (this.dragged.size > 8) this.dragged.delete(this.dragged.keys().next().value);
    replace(this.nodes, nodes.map((node) => ({ ...node, ...this.dragged.get(layout)?.[node.id] })));
    this.fit();
  }

  mark() {
    this.selected = this.data.selected.filter((id) => this.nodes.get(id));
    const edges = [JSON.stringify(this.selected)].filter((id) => this.edges.get(id));
    this.network.setSelection({ nodes: this.selected, edges }, { highlightEdges: false });
  }

  inView(node) {
    const { x, y } = this.network.canvasToDOM(this.network.getPosition(node));
    const inside = x > 0 && y > 0 && x < this.canvas.clientWidth && y < this.canvas.clientHeight;
    return inside && this.network.getScale() >= READABLE;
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
        nodes: {
          color: { highlight: { border: palette.negative } },
          scaling: { label: { drawThreshold: 8 } },
        },
        edges: { selectionWidth: 2 },
      });
    }
    const dense = this.data.edges.length > 2.5 * this.data.nodes.length;
    const edges = this.data.edges.map((edge) => {
      const color = edge.color ?? (edge.fresh ? FRESH : palette[edge.role]);
      const id = JSON.stringify([edge.from, edge.to]);
      const opacity = dense && !edge.fresh ? 0.6 : 1;
      return { ...edge, id, color: { color, opacity, highlight: color, hover: palette.border } };
    });
    const sent = new Map(edges.map((edge) => [edge.id, JSON.stringify(edge)]));
    this.edges.remove([...this.sent.keys()].filter((id) => !sent.has(id)));
    this.edges.update(edges.filter(({ id }) => sent.get(id) !== this.sent.get(id)));
    if ([...this.sent.keys()].some((id) => !sent.has(id))) this.hush();
    this.sent = sent;
    this.legend.replaceChildren(...this.data.legend.map((sample) => key(sample, palette)));
  }

  // A network that is too large for its names to be read opens on its busiest node.
  fit(whole = false) {
    this.network.fit({ maxZoomLevel: LARGEST_FIT });
    const small = this.network.getScale() < READABLE;
    const cropped = small && !whole && this.nodes.length <= OVERVIEW_NODES;
    if (cropped) this.crop();
    this.idle = cropped ? "Drag to see the rest" : small ? "Zoom in for the names" : "";
    this.moved = whole;
    this.say();
  }

  crop() {
    const places = this.network.getPositions();
    const degree = (id) => this.network.getConnectedEdges(id).length;
    const busiest = Object.keys(places).reduce((a, b) => (degree(b) > degree(a) ? b : a));
    const position = this.network.getViewPosition();
    const scale = this.network.getScale();
    for (const [axis, size] of [["x", this.canvas.clientWidth], ["y", this.canvas.clientHeight]]) {
      const reach = Math.max(...Object.values(places).map((at) => Math.abs(at[axis] - position[axis])));
      const slack = Math.max(0, Math.min(reach + 60, size / 2 / scale) - size / 2 / READABLE);
      position[axis] += Math.max(-slack, Math.min(slack, places[busiest][axis] - position[axis]));
    }
    this.network.moveTo({ position, scale: READABLE });
  }

  zoom(factor) {
    this.network.moveTo({ scale: this.network.getScale() * factor });
    this.idle = "";
    this.say();
    this.moved = true;
  }

  dropped(nodes) {
    this.moved = true;
    const places = nodes.length ? this.network.getPositions(nodes) : {};
    this.dragged.set(this.layout, { ...this.dragged.get(this.layout), ...places });
  }

  // What lay under the pointer when it last moved stays the target, even if the search drops it.
  aim({ clientX, clientY, pointerType }) {
    const box = this.canvas.getBoundingClientRect();
    const point = { x: clientX - box.left, y: clientY - box.top };
    const node = this.network.getNodeAt(point);
    const edge = this.network.getEdgeAt(point);
    const blind = pointerType === "touch" && performance.now() - this.arrangedAt < SETTLING;
    this.aimed = blind ? [] : node !== undefined ? [node] : JSON.parse(edge ?? "[]");
    this.say();
  }

  leave() {
    // A finger leaves before its tap is reported.
    setTimeout(() => {
      if (this.canvas.matches(":hover") && matchMedia("(hover: hover)").matches) return;
      this.aimed = null;
      this.hush();
      this.arrange();
    });
  }

  say() {
    const target = this.data.clickable ? (this.aimed ?? []).join(" – ") : "";
    this.hint.textContent = target || this.idle || "";
    this.canvas.style.cursor = target ? "pointer" : "";
  }

  // vis-network leaves its tooltip up when the edge goes, or when the pointer leaves the canvas.
  hush() {
    this.say();
    this.canvas.querySelector(".vis-tooltip")?.style.setProperty("visibility", "hidden");
  }

  click() {
    if (this.data.clickable && this.aimed?.length && window.k2gaIsDeliberate()) {
      this.send("clicked", this.aimed);
    } else {
      this.mark();
    }
  }
}

function replace(set, items) {
  const kept = new Set(items.map(({ id }) => id));
  set.remove(set.getIds().filter((id) => !kept.has(id)));
  set.update(items);
}

function key({ width, head, required, role, text }, palette) {
  const colour = palette[role];
  const item = document.createElement("span");
  item.innerHTML = `<svg width="26" height="10" fill="${colour}">
    <path d="M0 5H${head ? 19 : 26}" stroke="${colour}" stroke-width="${Number(width)}"/>
    ${head ? '<path d="M17 1l9 4-9 4z"/>' : ""}${required ? '<circle cx="3" cy="5" r="3"/>' : ""}
  </svg>`;
  item.append(text);
  return item;
}
