// What a person can tell of each field or button. `beside` is a text that should stand in the same row.
(elements, beside) => elements.map((element) => {
  const textOf = (node) => (node?.innerText ?? node?.textContent ?? '').trim();
  const ownWords = (label) => [...label.childNodes].filter((it) => it !== element).map(textOf).join(' ');
  const isButton = element.matches('button, a, summary, [role], [onclick], [type=button], [type=submit], [type=reset]');
  const before = textOf(element.previousSibling) || textOf(element.previousElementSibling);
  const after = textOf(element.nextSibling) || textOf(element.nextElementSibling);
  const caption = element.matches('[type=checkbox], [type=radio]') ? after || before : before;
  let row = beside ? element.parentElement : null;
  while (row && !textOf(row).toLowerCase().includes(beside.toLowerCase())) row = row.parentElement;
  return {
    names: [
      isButton ? textOf(element) || element.value : '',
      ...[...(element.labels ?? [])].map(ownWords),
      textOf(document.getElementById(element.getAttribute('aria-labelledby'))),
      ...['aria-label', 'placeholder', 'title'].map((name) => element.getAttribute(name)),
    ].filter(Boolean),
    hints: [isButton || element.labels?.length ? '' : caption, element.name, element.id].filter(Boolean),
    kind: element.getAttribute('role') ?? element.type ?? element.localName,
    value: element.value ?? '',
    least: element.min ?? '',
    options: [...(element.options ?? [])].map((option) => option.label),
    isEnabled: !element.disabled && !element.readOnly,
    rowLength: row ? textOf(row).length : null,
  };
})
