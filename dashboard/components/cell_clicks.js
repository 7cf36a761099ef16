// A live chart is replaced several times a second, so listen on the document and go by position.
export default function ({ data, setTriggerValue }) {
  const listeners = (window.k2gaCellListeners ??= {});
  document.removeEventListener("pointerdown", listeners[data.chart], true);
  listeners[data.chart] = (event) => {
    const plot = event.target.closest?.(`.st-key-${data.chart} .nsewdrag`);
    if (!plot || event.button !== 0) return;
    const box = plot.getBoundingClientRect();
    const at = (items, share) => items[Math.min(items.length - 1, Math.floor(share * items.length))];
    setTriggerValue("cell", [
      at(data.rows, Math.max(0, event.clientY - box.top) / box.height),
      at(data.columns, Math.max(0, event.clientX - box.left) / box.width),
    ]);
  };
  document.addEventListener("pointerdown", listeners[data.chart], true);
}
