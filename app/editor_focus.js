// Ketcher takes the keyboard as it starts, seconds after the answer is shown. That would close an open list, or send
// the rest of a typed SMILES to the editor. So it may take it only while the pointer or the keyboard is in it.
window.guardEditorFocus ??= ({ target: frame }) => {
  if (frame.tagName !== "IFRAME" || !frame.title.includes("ketcher")) return;
  const element = frame.contentWindow.HTMLElement.prototype;
  const focus = element.focus;
  element.focus = function (options) {
    if (document.activeElement === frame || frame.matches(":hover")) focus.call(this, options);
  };
};
document.addEventListener("load", window.guardEditorFocus, true);
