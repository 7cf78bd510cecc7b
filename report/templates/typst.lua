-- Repairs to pandoc's conversion from LaTeX to Typst.

local function typst(source)
  return pandoc.RawBlock("typst", source)
end

local function scoped(rule, block)
  return { typst("#[#" .. rule), block, typst("]") }
end

function Div(div)
  local first = div.content[1]
  if div.classes:includes("pagebreak") then
    return typst("#pagebreak(weak: true)")
  elseif div.classes:includes("flushleft") then
    return scoped("set par(justify: false)", div)
  elseif div.classes:includes("center") then
    return scoped("set align(center)", div)
  elseif #div.content == 1 and first.t == "Table" then
    -- A table's label lands on a wrapper, to which Typst cannot refer.
    first.identifier = div.identifier
    return first
  end
end

-- Typst keeps a table on one page unless told otherwise. 16 rows is the limit in macros.tex.
local function let_long_table_break(grid)
  local rows, heading = grid.bodies[1] and grid.bodies[1].body or {}, grid.head.rows[1]
  -- Pandoc takes the heading that a longtable repeats on later pages for its first row.
  if heading and rows[1] == heading then
    rows:remove(1)
    grid.bodies[1].body = rows
  end
  if #rows > 16 then
    return scoped("show figure: set block(breakable: true)", grid)
  end
  return grid
end

-- Pandoc would stack the pictures of one figure, or make each a figure of its own.
function Figure(figure)
  local pictures = pandoc.Inlines({})
  figure.content:walk({ Image = function(image) pictures:extend({ image, pandoc.Space() }) end })
  if #pictures > 2 then
    figure.content = { pandoc.Plain(pictures) }
    return figure
  end
end

-- \paragraph runs into its text, as in LaTeX.
function Blocks(blocks)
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

-- Typst would read these words as a list, a heading or an ellipsis, and pandoc lets some through.
function Str(word)
  local text = word.text
  if text:find("^[-+/=]") or text:find("^%d+%.$") or text:find("...", 1, true) then
    return pandoc.RawInline("typst", '#"' .. text:gsub('[\\"]', "\\%0") .. '";')
  end
end

return {
  { Blocks = Blocks, Div = Div, Figure = Figure, Str = Str },
  { Table = let_long_table_break },
}
