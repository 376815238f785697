// Making elements. Strings become text nodes, which is what keeps a script's text from being read as markup.

/** @param {string} id @returns {HTMLElement} */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {...(Node | string)} children @returns {HTMLElement} */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** Scrolls `box`, and nothing around it, if `inner` is out of its view. @param {Element} box @param {Element} inner */
export function reveal(box, inner) {
  const [outer, { left, right, top, bottom }] = [box.getBoundingClientRect(), inner.getBoundingClientRect()];
  if (left < outer.left || right > outer.left + box.clientWidth) {
    const start = left - outer.left + box.scrollLeft;
    box.scrollLeft = start + right - left <= box.clientWidth ? 0 : start - Math.max(0, box.clientWidth - (right - left)) / 2;
  }
  if (top < outer.top || bottom > outer.top + box.clientHeight) box.scrollTop += top - outer.top - box.clientHeight / 3;
}

/** @param {number} count @param {string} singular */
export function counted(count, singular) {
  return `${count.toLocaleString("en")} ${singular}${count === 1 ? "" : "s"}`;
}
