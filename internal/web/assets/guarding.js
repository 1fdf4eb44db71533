// What a change of settings would do comes into view, and goes once it is no longer true.
addEventListener("htmx:after:settle", () => document.querySelector("#settings #preview > *")?.scrollIntoView({ block: "nearest" }));
addEventListener("input", (event) => event.target.closest?.("#settings")?.querySelector("#preview").replaceChildren());
