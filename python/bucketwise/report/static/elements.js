// The pages open from file://, where browsers refuse modules. So these are plain scripts that share one scope.

/** Makes an element. Children that are strings become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const small = (text) => element("small", {}, text);

const embedded = (name) => JSON.parse(document.getElementById(`${name}-data`).textContent);

const glossary = embedded("glossary");
