// A live chart is replaced several times a second, so listen on the document and go by position.
export default function ({ data, setTriggerValue }) {
  const charts = (window.k2gaCellCharts ??= {});
  const listening = data.chart in charts;
  charts[data.chart] = { ...data, send: setTriggerValue };
  if (listening) return;

  let cell = null;
  const press = (event) => {
    const { rows, columns } = charts[data.chart];
    const box = event.target.closest?.(`.st-key-${data.chart} .nsewdrag`)?.getBoundingClientRect();
    const at = (items, share) => items[Math.min(items.length - 1, Math.floor(share * items.length))];
    cell = box && [
      at(rows, Math.max(0, event.clientY - box.top) / box.height),
      at(columns, Math.max(0, event.clientX - box.left) / box.width),
    ];
  };
  const release = () => {
    if (cell && window.k2gaIsDeliberate()) charts[data.chart].send("cell", cell);
    cell = null;
  };
  document.addEventListener("pointerdown", press, true);
  document.addEventListener("pointerup", release, true);
}
