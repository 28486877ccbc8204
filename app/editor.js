// Two habits of a starting Ketcher that its Streamlit component has no setting for.
window.tameEditor ??= (frame) => {
  const inner = frame.contentDocument;
  if (!inner || inner.isTamed) return;
  inner.isTamed = true;

  // It takes the keyboard, seconds after the answer is shown. That would close an open list, or send the rest of a
  // typed SMILES to the editor. So it may take it only while the pointer or the keyboard is in it.
  const element = frame.contentWindow.HTMLElement.prototype;
  const focus = element.focus;
  element.focus = function (options) {
    if (document.activeElement === frame || frame.matches(":hover")) focus.call(this, options);
  };

  // It scrolls the first reactant of a wide reaction out of sight. So press its key for zooming out, down to 50%.
  const watch = new MutationObserver(() => {
    const canvas = inner.querySelector("[class*=intermediateCanvas]");
    if (!canvas?.querySelector("svg path")) return;
    watch.disconnect();
    for (let step = 0; step < 5 && canvas.scrollWidth > canvas.clientWidth; step++) {
      const key = new frame.contentWindow.KeyboardEvent("keydown", { key: "-", keyCode: 189, bubbles: true });
      inner.querySelector(".cliparea").dispatchEvent(key);
    }
  });
  watch.observe(inner, { childList: true, subtree: true });
};
// The frame's load event can come after Ketcher has started, so look for new frames all the time.
window.editorWatch ??= setInterval(() => document.querySelectorAll("iframe[title*=ketcher]").forEach(tameEditor), 25);
