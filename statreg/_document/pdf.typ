// The layout of a PDF. All text arrives as data in document.json, so none is read as markup.
#let source = json("document.json")
#let margin = (x: 2.2cm, y: source.margin * 1cm)
#let (across, room) = (21cm - 2 * margin.x, 29.7cm - 2 * margin.y)
#set document(title: source.title, author: source.author, date: none)
#set page(paper: "a4", margin: margin, numbering: "1")
#set text(font: ("Libertinus Serif", ..source.fonts), size: 11pt, number-width: "tabular")
#show raw: set text(font: ("DejaVu Sans Mono", ..source.fonts))
// The serif's own tilde looks like a dash, which a formula must not be read with.
#show "~": set text(font: source.fonts, size: 0.85em)
#show heading: set block(above: 1.5em, below: 0.8em)
#set list(spacing: 0.85em)

#let caption(words) = text(10pt, weight: "bold", words)
#let unseen(padding) = hide(padding.replace(" ", "\u{a0}"))
#let side(name) = if name == "left" { left } else if name == "right" { right } else { center }

#let anchor(name) = if name != "" [#metadata(none)#label(name)]
#let prose(pieces) = for (kind, words, ..figures) in pieces {
  if kind == "link" {
    link(label(words), box(words))
  } else if kind == "statistic" {
    box(emph(words) + figures.first())
  } else { words }
}

#let sheet(it) = {
  if it.caption != "" { block(sticky: true, below: 0.7em, anchor(it.name) + caption(it.caption)) }
  set text(10pt * it.scale, kerning: false)
  let spans = it.spans.map(((words, count)) => table.cell(
    colspan: count, align: center + bottom, inset: (bottom: 0pt),
    if words != "" { pad(bottom: 0.45em, words) + place(bottom, line(length: 100%, stroke: 0.4pt)) },
  ))
  let headings = it.header.zip(it.align).map((((words, is-symbol), name)) => {
    table.cell(align: side(name) + bottom, if is-symbol { emph(words) } else { words })
  })
  let ruled(columns) = table(
    columns: columns,
    align: it.align.map(side),
    inset: (x: 0.6em, y: 0.38em),
    stroke: none,
    table.hline(stroke: 0.9pt),
    ..if spans != () or it.header.any(((words, _)) => words != "") {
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
  context {
    // The widths that came with the table are estimates, so it may fit without wrapping.
    let body = ruled(it.widths.len())
    if measure(body).width > across {
      body = ruled(it.widths.map(width => if width == none { auto } else { width * 0.5em }))
    }
    body
    let width = calc.min(calc.max(measure(body).width, 0.7 * across), across)
    for note in it.footnotes { block(above: 0.7em, width: width, text(9pt, prose(note))) }
  }
}

#let picture(it) = {
  anchor(it.name)
  image(it.file, width: it.width * it.size * 1in, alt: it.caption)
  block(above: 0.7em, caption(it.caption))
}

// A table or picture stays whole, unless pdf_pages.py has it float or break.
#let exhibit(position, it, body) = context {
  let height = measure(body, width: across).height
  let marked = [#place[#metadata((position: position, height: height / room))<start>]#body]
  if it.fit == "float" and height < room {
    let placed = [#marked#place[#metadata(none)<foot>]]
    place(top, float: true, clearance: 1.8em, block(width: 100%, align(left, placed)))
  } else {
    block(breakable: it.fit == "broken" or height >= room, above: 1.6em, below: 1.6em, marked)
  }
}

#for (position, it) in source.blocks.enumerate() {
  if it.at("waits", default: false) { place.flush() }
  if it.kind == "title" {
    block(below: 1.4em, {
      block(below: 1em, text(20pt, weight: "bold", it.text))
      it.byline.join(linebreak())
    })
  } else if it.kind == "contents" {
    outline(title: text(12pt)[Contents], indent: 1.2em)
  } else if it.kind == "heading" {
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
    place[#metadata(position)<end>]
  }
}

// Where everything came to stand, for pdf_pages.py. Lengths are shares of a page's height.
#place(context {
  let spot(mark) = {
    let (page, y, ..) = mark.location().position()
    (page: page, depth: (y - margin.y) / room)
  }
  let pages = (
    starts: query(<start>).map(mark => mark.value + (page: spot(mark).page)),
    ends: query(<end>).map(mark => (position: mark.value) + spot(mark)),
    feet: query(selector(<end>).or(<foot>)).map(spot),
  )
  [#metadata(pages)<pages>]
})
