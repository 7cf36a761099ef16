const YEAR = 365 * 24 * 3600;
const MENUS = "[data-testid=stPopoverBody], [role=listbox]";
const SLIP = 8; // pixels that a finger may move in a tap

export default function ({ data }) {
  document.cookie = `${data.cookie}; max-age=${YEAR}; path=/; SameSite=Strict`;
  if (window.k2gaIsDeliberate) return;

  // A press that closes a menu, or that becomes a swipe, is no click on what lies under it.
  let press = null;
  const listen = (type, listener) => window.addEventListener(type, listener, true);
  listen("pointerdown", (event) => {
    const closesMenu = [...document.querySelectorAll(MENUS)].some((menu) => menu.checkVisibility());
    press = closesMenu || event.button !== 0 ? null : event;
  });
  listen("pointermove", ({ clientX, clientY }) => {
    if (press && Math.hypot(clientX - press.clientX, clientY - press.clientY) > SLIP) press = null;
  });
  listen("pointercancel", () => (press = null));
  window.k2gaIsDeliberate = () => press !== null;

  // A small table is learned between the two halves of a double click.
  listen("click", (event) => {
    if (event.detail > 1 && event.target.closest?.("[data-testid=stBaseButton-primary]")) {
      event.stopPropagation();
    }
  });
}
