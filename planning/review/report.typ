#let data = json(bytes(sys.inputs.data))
#let grey = rgb("#5b6b78")
#let tones = (good: rgb("#1e7a4c"), warn: rgb("#a86400"), bad: rgb("#c0392b"))
#set document(title: data.title)
#set text(font: data.fonts, size: 9pt, fill: rgb("#16232e"))
#set page(paper: "a4", margin: 18mm, footer: context text(7.5pt, grey)[#data.title #h(1fr) #counter(page).display()])

#let cell(item) = {
  text(fill: tones.at(item.tone, default: rgb("#16232e")), item.text)
  if item.note != "" [\ #text(7pt, grey, item.note)]
}

#let show-table(item) = if item.rows.len() == 0 { text(grey, item.empty) } else {
  let numeric = item.columns.map(c => c.unit not in ("text", "date", "month", "time", "yes_no"))
  set text(8pt)
  table(
    columns: (1fr,) + (auto,) * (item.columns.len() - 1),
    align: (x, _) => if numeric.at(x) { right } else { left },
    stroke: (_, y) => (bottom: 0.4pt + rgb("#d9e0e5")),
    table.header(..item.columns.map(c => text(grey, c.label))),
    ..item.rows.flatten().map(cell),
  )
}

#text(20pt, weight: "bold", data.title)

#text(grey, data.subtitle)

#for section in data.sections {
  v(8pt)
  if section.title != "" { heading(level: 2, section.title) }
  block(sticky: true, text(11pt, section.answer))
  for item in section.blocks {
    block(sticky: true, above: 12pt, strong(item.title))
    if item.block == "chart" { image(bytes(item.svg), format: "svg", width: 100%) }
    if item.block == "table" { show-table(item) }
  }
  for warning in section.warnings { par(text(8pt, tones.warn, warning)) }
  list(..section.method.map(line => text(7.5pt, grey, line)))
}
