// The layout of a PDF. All text arrives as data in document.json, so none is read as markup.
#let source = json("document.json")
#let (margin, room) = (2.2cm, 29.7cm - 2 * 2.2cm)
#set document(title: source.title, author: source.author, date: none)
#set page(paper: "a4", margin: margin, numbering: "1")
#set text(font: ("Libertinus Serif", ..source.fonts), size: 11pt, number-width: "tabular")
#show raw: set text(font: ("DejaVu Sans Mono", ..source.fonts))
// The serif's own tilde looks like a dash, which a formula must not be read with.
#show "~": set text(font: source.fonts, size: 0.85em)
#show regex("\\bp [<=] 0\\.\\d+"): box
#show heading: set block(above: 1.5em, below: 0.8em)
#set list(spacing: 0.85em)

#let caption(words) = text(10pt, weight: "bold", words)
#let unseen(padding) = hide(padding.replace(" ", "\u{a0}"))
#let side(name) = if name == "left" { left } else if name == "right" { right } else { center }

#let anchor(name) = if name != "" [#metadata(none)#label(name)]
#let prose(pieces) = for (words, refers) in pieces {
  if refers { link(label(words), box(words)) } else { words }
}

#let sheet(it) = {
  if it.caption != "" { block(sticky: true, below: 0.7em, anchor(it.name) + caption(it.caption)) }
  set text(10pt * it.scale, kerning: false)
  let spans = it.spans.map(((words, count)) => table.cell(
    colspan: count, align: center + bottom, inset: (bottom: 0pt),
    if words != "" { pad(bottom: 0.45em, words) + place(bottom, line(length: 100%, stroke: 0.4pt)) },
  ))
  let headings = it.header.zip(it.align).map(((words, name)) => {
    table.cell(align: side(name) + bottom, words)
  })
  table(
    columns: it.widths.map(width => if width == none { auto } else { width * 0.5em }),
    align: it.align.map(side),
    inset: (x: 0.6em, y: 0.38em),
    stroke: none,
    table.hline(stroke: 0.9pt),
    ..if spans != () or it.header.any(heading => heading != "") {
      (table.header(..spans, ..headings, table.hline(stroke: 0.5pt)),)
    },
    ..for (position, row) in it.rows.enumerate() {
      if position in it.rules_above { (table.hline(stroke: 0.5pt),) }
      let cells = row.map(((before, words, after)) => {
        if before + after == "" { words } else { box[#unseen(before)#words#unseen(after)] }
      })
      if position in it.indented { cells.at(0) = pad(left: 1em, cells.at(0)) }
      cells
    },
    table.hline(stroke: 0.9pt),
  )
  for note in it.footnotes { block(above: 0.7em, text(9pt, note)) }
}

#let picture(it) = {
  anchor(it.name)
  image(it.file, width: it.width * 1in, alt: it.caption)
  block(above: 0.7em, caption(it.caption))
}

// A table or picture stays whole. Where that sends it to the next page, pdf.py learns of the gap.
#let exhibit(position, it, body) = context {
  let height = measure(body, width: 21cm - 2 * margin).height
  if it.fit == "float" and height < room {
    place(top, float: true, clearance: 1.6em, block(width: 100%, align(left, body)))
  } else {
    // Or Table 3 could come before a Table 2 that floats.
    let earlier = source.blocks.slice(0, position)
    if earlier.any(other => other.kind == it.kind and other.fit == "float") { place.flush() }
    block(breakable: it.fit == "broken" or height >= room, above: 1.4em, below: 1.4em, {
      context {
        let ends = query(selector(<end>).before(here()))
        let end = if ends != () { ends.last().location().position() }
        if end != none and end.page < here().page() {
          let gap = (position: position, room: 1 - (end.y - margin) / room, height: height / room)
          [#metadata(gap)<gap>]
        }
      }
      body
    })
  }
}

#for (position, it) in source.blocks.enumerate() {
  if it.kind == "title" {
    block(below: 1.4em, {
      block(below: 1em, text(20pt, weight: "bold", it.text))
      it.byline.join(linebreak())
    })
  } else if it.kind == "contents" {
    outline(title: text(12pt)[Contents], indent: 1.2em)
  } else if it.kind == "heading" {
    // Or a table that floats could land in a later section.
    if source.blocks.slice(0, position).any(other => other.at("fit", default: "") == "float") {
      place.flush()
    }
    heading(level: it.level, outlined: it.listed, bookmarked: true, it.text)
  } else if it.kind == "paragraph" {
    block(sticky: it.leads, par(prose(it.text)))
  } else if it.kind == "bullets" {
    list(..it.items.map(prose))
  } else if it.kind == "verbatim" {
    show raw: set text(8.5pt * it.scale)
    raw(it.text, block: true)
  } else if it.kind == "divider" {
    block(above: 1.6em, below: 1.6em, sticky: true, line(length: 100%, stroke: 0.5pt + gray))
  } else {
    exhibit(position, it, if it.kind == "table" { sheet(it) } else { picture(it) })
  }
  // A heading or a lead-in moves on with what follows it, so it does not end a page.
  if it.kind not in ("heading", "divider") and not it.at("leads", default: false) {
    place[#metadata(none)<end>]
  }
}
