// What a page keeps over a reload. A browser may refuse storage, and the page then works without.

/** @param {string} key @returns {string | null} */
export function recall(key) {
  try {
    return localStorage.getItem(`zengl.${key}`);
  } catch {
    return null;
  }
}

/** @param {string} key @param {string} value @returns {boolean} whether it was kept */
export function remember(key, value) {
  try {
    localStorage.setItem(`zengl.${key}`, value);
    return true;
  } catch {
    return false;
  }
}

/** @param {HTMLElement} button */
export function switchThemeWith(button) {
  const { style } = document.documentElement;
  style.colorScheme = recall("theme") ?? "";
  button.addEventListener("click", () => {
    const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    remember("theme", (style.colorScheme = isDark ? "light" : "dark"));
  });
}
