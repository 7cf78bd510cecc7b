// Pandoc's template for the default engine. It mirrors the page that preamble.tex sets up.
// engines/typst.py chooses `plan` by laying the pages out and reading <positions>.
#let plan = json(bytes(sys.inputs.layout))
#set document(date: none$if(title)$, title: [$title$]$endif$)
#set page(paper: "us-letter", numbering: "1")
#set page(margin: (x: 1.1in, top: 1in, bottom: 1in - plan.stretch * 1pt))
#set text(font: ("New Computer Modern", "DejaVu Sans", ..plan.fonts), size: 11pt, lang: "en")
#set par(justify: true, leading: 0.56em, spacing: 1.1em)
#set smartquote(enabled: true)
#show raw: set text(font: ("DejaVu Sans Mono", "DejaVu Sans", ..plan.fonts), size: 1.05em)

#set heading(numbering: "1.1")
#show heading.where(level: 1): set text(size: 14.4pt)
#show heading.where(level: 2): set text(size: 12pt)
#show heading: it => block(sticky: true, above: 1.6em, below: 1em, {
  if it.numbering != none { counter(heading).display(it.numbering); h(1em) }
  it.body
})
#set list(indent: 1em, spacing: 0.9em)
#set enum(indent: 1em, spacing: 0.9em)
#show math.equation.where(block: false): box
#set ref(supplement: none)

#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(sticky: it.position == top, above: 0pt, below: 0pt, {
  set text(size: 10pt)
  align(left)[*#it.supplement #context it.counter.display(it.numbering):* #it.body]
})
#set table(inset: (x: 6pt, y: 3.5pt), stroke: none)
#set table.hline(stroke: 0.5pt)
#show table: set text(size: 10pt, hyphenate: false)
#show table: set par(justify: false)
#show table: block.with(stroke: (y: 0.8pt), inset: (y: 1.5pt), above: 0pt, below: 0pt)
#let horizontalrule = line(length: 100%, stroke: 0.5pt)
// An empty box lets a long word break just as well, and is not copied along with the text.
#show "\u{200B}": box()

// It may break, and starts only where there is room for a few rows.
#let long-table(body) = {
  block(breakable: false, height: 1.5in, spacing: 0pt)
  v(-1.5in)
  show figure: set block(breakable: true)
  body
}
#let anchor() = place[#metadata(none)<anchor>]
#let may-float(number, body) = {
  set figure(placement: top) if number in plan.floated
  body
}

$if(title)$
#align(center, block(below: 1.6em, {
  set par(justify: false)
  text(size: 17pt, hyphenate: false)[$title$]
$for(author)$
  block(above: 1.1em, text(size: 12pt)[$author$])
$endfor$
$if(date)$
  block(above: 1.1em, text(size: 12pt)[$date$])
$endif$
}))
$endif$

$if(abstract)$
#align(center, text(size: 10pt)[*Abstract*])
#pad(x: 2.5em, text(size: 10pt)[$abstract$])
$endif$

$body$

#place(context {
  let at(element) = {
    let (page, y) = element.position()
    (page, y.pt())
  }
  let floats = query(<anchor>).map(anchor => {
    // A float's own location is where it was written, but that of its content is where it is.
    let content = query(selector(image).or(table).after(anchor.location())).at(0, default: anchor)
    (repr(content.func()), at(anchor.location()), at(content.location()))
  })
  [#metadata((floats, at(here())))<positions>]
})
