// Lists what on a page fails WCAG 2.2 AA for contrast (1.4.3) or for the size of a target (2.5.8).
() => {
  const parts = (colour) => [...colour.match(/[\d.]+/g).map(Number), 1].slice(0, 4);
  const over = (top, below) => below.map((v, at) => top[at] * top[3] + v * (1 - top[3]));
  const linear = (v) => ((v /= 255) <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const ground = (e) =>
    e ? over(parts(getComputedStyle(e).backgroundColor), ground(e.parentElement)) : [255, 255, 255];
  const isShown = (e) => e.checkVisibility({ visibilityProperty: true }) && e.getBoundingClientRect().width > 1;
  const hasText = (e) => [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim());
  const named = (e) => `${e.localName}.${e.getAttribute("class") ?? ""} "${e.textContent.trim().slice(0, 30)}"`;
  const faults = new Set();

  function checkContrast(e, pseudo) {
    const style = getComputedStyle(e, pseudo);
    // A caption of the id map lies on the rectangle that was drawn before it.
    let block = e.matches(".caption") && e;
    while (block && block.localName !== "rect") block = block.previousElementSibling;
    const paper = block ? parts(getComputedStyle(block).fill).slice(0, 3) : ground(e);
    const ink = parts(e instanceof SVGElement ? style.fill : style.color);
    ink[3] *= style.opacity;
    const ratio = light(over(ink, paper)) / light(paper);
    const contrast = Math.max(ratio, 1 / ratio);
    if (contrast < 4.5) faults.add(`contrast ${contrast.toFixed(2)}: ${named(e)}${pseudo ?? ""}`);
  }

  for (const e of [...document.body.querySelectorAll("*")].filter(isShown)) {
    if (e.matches(":disabled, .CodeMirror textarea")) continue;
    if (hasText(e) || e.matches("select, input:not([type=checkbox])")) checkContrast(e);
    if (e.placeholder) checkContrast(e, "::placeholder");
    if (/\w/.test(getComputedStyle(e, "::before").content.replace("none", ""))) checkContrast(e, "::before");
    if (e.matches("a, button, input, select, summary, .dropdown-menu-icon")) {
      const { width, height } = (e.closest("label") ?? e).getBoundingClientRect();
      // The standard lets a link in a line of text be as narrow as its words.
      const isInline = getComputedStyle(e).display === "inline" && e.localName === "a";
      if (height < 24 || (width < 24 && !isInline)) faults.add(`size ${width}x${height}: ${named(e)}`);
    }
  }
  return [...faults];
}
