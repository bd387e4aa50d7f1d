"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

// Control characters would be invisible, or reorder the text around them.
function visible(text) {
  return String(text).replace(/[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
      (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

// All content goes through here, and a string can only become a text node. Empty children are
// left out, so that callers can write `condition && child`.
function element(tag, className, ...children) {
  const result = document.createElement(tag);
  if (className) result.className = className;
  for (const child of children.flat()) {
    if (child) result.append(child instanceof Node ? child : visible(child));
  }
  return result;
}

function button(className, onClick, ...children) {
  const result = element("button", className, ...children);
  result.addEventListener("click", onClick);
  return result;
}

function chip(label, isPressed, onClick) {
  const result = button("chip", onClick, label);
  result.setAttribute("aria-pressed", isPressed);
  return result;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
