// The theme, the help and the notices. This runs before the page is drawn, so that the theme does not flash.
(() => {
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  addEventListener("click", (event) => {
    if (event.target.closest("#theme")) {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
      if (root.dataset.theme === system) localStorage.removeItem("theme");
      else localStorage.theme = root.dataset.theme;
    }
    if (event.target.closest("#show-keys")) document.getElementById("keys").showModal();
    event.target.closest("[data-dismiss]")?.closest(".toast").remove();
  });

  // Opening a details element with a form in it starts the typing.
  addEventListener("toggle", (event) => event.target.open && event.target.querySelector?.("[data-first]")?.focus(), true);

  addEventListener("DOMContentLoaded", () => {
    htmx.initialize(); // by itself it waits for a timer, and a key pressed before that would send a form the plain way
    for (const link of document.querySelectorAll("nav [aria-current]")) link.parentElement.scrollLeft = link.offsetLeft - innerWidth / 3;
  });

  // Bad news stays until it is dismissed or replaced.
  addEventListener("htmx:after:settle", () => {
    const toast = document.querySelector(".toast:not(.bad)");
    if (toast) setTimeout(() => toast.remove(), 4000);
  });

  addEventListener("htmx:error", (event) => {
    if (!(event.detail.error instanceof TypeError)) return; // which is how fetch says that nobody answered
    const toast = Object.assign(document.createElement("div"), { className: "toast notice bad", textContent: "airlock does not answer. Is it still running?" });
    document.getElementById("notices").replaceChildren(toast);
  });
  addEventListener("htmx:before:response", () => document.querySelector(".toast:not(:has(button))")?.remove());
})();
