-- Repairs to pandoc's reading of LaTeX, for the PDF and the web page alike.

-- pandoc.py looks for these words.
local function refuse(what)
  error("nnet refuses " .. what, 0)
end

-- The colours that xcolor always knows.
local COLOURS = {
  black = "000000", blue = "0000ff", brown = "bf8040", cyan = "00aeef", darkgray = "404040",
  gray = "808080", green = "00ff00", lightgray = "bfbfbf", lime = "bfff00", magenta = "ec008c",
  olive = "808000", orange = "ff8000", pink = "ffbfbf", purple = "bf0040", red = "ff0000",
  teal = "008080", violet = "800080", white = "ffffff", yellow = "fff200",
}

local function colour(span)
  local property, name = (span.attributes.style or ""):match("^(.*color): (.*)$")
  if name then
    local code = COLOURS[name] or refuse("the colour " .. name)
    span.attributes.style = property .. ": #" .. code
    return span
  end
end

local function reference(link)
  local kind = link.attributes["reference-type"]
  if kind and kind ~= "ref" then
    refuse("\\eqref, \\autoref and the like, as for " .. link.attributes.reference)
  end
end

-- A table's label lands on a wrapper, to which nothing can refer.
local function unwrap_table(div)
  local first = div.content[1]
  if #div.classes == 0 and first and first.t == "Table" then
    first.identifier = div.identifier
    return div.content
  end
end

local function rule_below(row, first, last)
  local column = 1
  for _, cell in ipairs(row.cells) do
    if first <= column and column <= last then
      cell.classes:insert("ruled")
    end
    column = column + cell.col_span
  end
end

-- pandoc.py has made each \cline a row of its own.
local function with_rules(rows)
  local kept = pandoc.List({})
  for _, row in ipairs(rows) do
    local first, last
    row.cells[1].contents:walk({
      Code = function(code) first, last = code.text:match("^nnet%-rule:(%d+):(%d+)$") end,
    })
    if not first then
      kept:insert(row)
    elseif #kept > 0 then
      rule_below(kept[#kept], tonumber(first), tonumber(last))
    end
  end
  return kept
end

local function repair_rows(grid)
  if grid.bodies[1] then
    local rows, heading = with_rules(grid.bodies[1].body), grid.head.rows[1]
    -- Pandoc takes the heading that a longtable repeats on later pages for its first row.
    if heading and rows[1] == heading then
      rows:remove(1)
    end
    grid.bodies[1].body = rows
  end
  return grid
end

-- Pandoc would stack the pictures of one figure, or make each a figure of its own.
local function side_by_side(figure)
  local pictures = pandoc.Inlines({})
  figure.content:walk({ Image = function(image) pictures:extend({ image, pandoc.Space() }) end })
  if #pictures > 2 then
    local words = pandoc.utils.stringify(figure.content:walk({ Image = function() return {} end }))
    if words:find("%w") then
      refuse("text between the pictures of a figure: " .. words)
    end
    figure.content = { pandoc.Plain(pictures) }
    return figure
  end
end

-- \paragraph runs into its text, as in LaTeX.
local function run_in(blocks)
  for i = #blocks - 1, 1, -1 do
    local heading, text = blocks[i], blocks[i + 1]
    if heading.t == "Header" and heading.level > 3 and text.t == "Para" then
      text.content:insert(1, pandoc.Str("\u{2003}"))
      text.content:insert(1, pandoc.Strong(heading.content))
      blocks:remove(i)
    end
  end
  return blocks
end

return {
  { Blocks = run_in, Div = unwrap_table, Figure = side_by_side, Link = reference, Span = colour },
  { Table = repair_rows },
}
