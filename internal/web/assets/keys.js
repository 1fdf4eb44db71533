// The keyboard, as pages declare it with data-key and data-item.
(() => {
  const shown = (element) => element.checkVisibility() && !element.disabled;
  const current = () => document.querySelector("[data-item].current");
  const keysOf = (item) => (item.dataset.item || "j k").split(" ");

  function select(item, moveFocus) {
    current()?.classList.remove("current");
    if (!item) return;
    item.classList.add("current");
    if (moveFocus) {
      item.tabIndex = -1;
      item.focus({ preventScroll: true });
      item.scrollIntoView({ block: item.offsetHeight > innerHeight / 2 ? "start" : "nearest" });
    }
  }

  function walk(key) {
    const items = [...document.querySelectorAll("[data-item]")].filter((item) => keysOf(item).includes(key) && shown(item));
    if (!items.length) return false;
    const from = current();
    const forward = keysOf(items[0])[0] === key;
    const side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const beyond = (item) => from.compareDocumentPosition(item) & side;
    const next = !from ? items[0] : forward ? items.find(beyond) : items.findLast(beyond);
    select(next ?? from, true);
    return true;
  }

  // The innermost item around the current one that has the key wins, and then the page.
  function press(key) {
    const targets = [...document.querySelectorAll(`[data-key="${CSS.escape(key)}"]`)].filter(shown);
    for (let item = current(); ; item = item.parentElement.closest("[data-item]")) {
      const target = targets.find((each) => each.closest("[data-item]") === item);
      if (target?.matches("textarea, select, input:not([type=checkbox], [type=radio])")) target.focus();
      else target?.click();
      if (target || !item) return Boolean(target);
    }
  }

  let previous = "";
  addEventListener("keydown", (event) => {
    const field = event.target.closest?.("textarea, select, input:not([type=checkbox], [type=radio])");
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && field?.form) {
      event.preventDefault();
      field.form.requestSubmit();
    } else if (event.key === "Escape" && field) {
      field.blur();
      if (current()) select(current(), true);
    }
    if (field || event.ctrlKey || event.metaKey || event.altKey || event.key === "Shift" || document.querySelector("dialog[open]")) return;
    if (event.key === "Enter" && event.target.closest?.("a, button, summary")) return;
    // A key that is held down walks, and never decides.
    const sequence = previous + event.key;
    const handled = previous ? press(sequence) : walk(event.key) || (!event.repeat && press(event.key));
    previous = !handled && document.querySelector(`[data-key^="${CSS.escape(event.key)} "]`) ? event.key + " " : "";
    if (handled) event.preventDefault();
  });

  for (const type of ["focusin", "pointerdown"]) {
    addEventListener(type, (event) => {
      const item = event.target.closest?.("[data-item]");
      if (item) select(item, false);
    });
  }

  // An item that htmx replaces stays current by its ID. If it comes back with data-done, the next open one is.
  let currentID;
  addEventListener("htmx:before:swap", () => { currentID = current()?.id; });
  addEventListener("htmx:after:settle", () => {
    const item = currentID && !current() && document.getElementById(currentID);
    if (!item) return;
    const following = [...document.querySelectorAll("[data-item]:not([data-done])")].find(
      (each) => each.dataset.item === item.dataset.item && item.compareDocumentPosition(each) & Node.DOCUMENT_POSITION_FOLLOWING);
    select((item.hasAttribute("data-done") && following) || item, document.activeElement === document.body);
  });
})();
