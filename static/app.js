// Loaded before the page is drawn, so that the theme does not flash.
const root = document.documentElement;
root.dataset.theme = localStorage.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-theme-toggle]")) {
    localStorage.theme = root.dataset.theme = root.dataset.theme === "dark" ? "light" : "dark";
    document.dispatchEvent(new Event("themechange"));
  } else if (target.matches(".menu-toggle")) {
    target.ariaExpanded = target.ariaExpanded !== "true";
  }
});

document.addEventListener("submit", ({ target }) => (target.ariaBusy = "true"));
addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));

for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ target }) => {
    const loading = target.querySelector(".loading");
    if (!loading) return;
    loading.className = "notice error";
    loading.replaceChildren("This part could not be loaded. Open it by itself: ", loading.querySelector("a") ?? "");
  });
}
