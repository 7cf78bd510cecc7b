-- What Typst needs beyond pandoc's own conversion. page.typ defines the functions used here.

local function typst(source)
  return pandoc.RawBlock("typst", source)
end

local function scoped(rule, block)
  return { typst("#[#" .. rule), block, typst("]") }
end

local RULES = {
  center = "set align(center)",
  flushleft = "set par(justify: false)",
  small = "set text(size: 10pt)",
}

local function environment(div)
  local name = div.classes[1]
  if name == "pagebreak" then
    return typst("#place.flush()#pagebreak(weak: true)")
  end
  return RULES[name] and scoped(RULES[name], div)
end

-- 16 rows is the limit in macros.tex.
local function is_long(block)
  return block.t == "Table" and block.bodies[1] and #block.bodies[1].body > 16
end

-- pandoc.py has put an empty `floating` before each figure and table that may move.
local function mark_floats(document)
  local blocks, count = document.blocks, 0
  for i = 1, #blocks - 1 do
    local marker, float = blocks[i], blocks[i + 1]
    local is_float = float.t == "Figure" or float.t == "Table" and not is_long(float)
    if marker.t == "Div" and marker.classes[1] == "floating" and is_float then
      blocks[i] = typst("#anchor()")
      blocks[i + 1] = pandoc.Div({ typst(("#may-float(%d)["):format(count)), float, typst("]") })
      blocks[i + 1].classes = { "bare" }
      -- A heading would go to the next page with the float, so the gap starts above it.
      if i > 1 and blocks[i - 1].t == "Header" then
        blocks[i - 1], blocks[i] = blocks[i], blocks[i - 1]
      end
      count = count + 1
    end
  end
  return document
end

local function unwrap(div)
  if div.classes[1] == "bare" or div.classes[1] == "floating" then
    return div.content
  end
  return environment(div)
end

local function table_rules(grid)
  for _, row in ipairs(grid.bodies[1] and grid.bodies[1].body or {}) do
    for _, cell in ipairs(row.cells) do
      if cell.classes:includes("ruled") then
        cell.attributes["typst:stroke"] = "(bottom: 0.5pt)"
      end
    end
  end
  return is_long(grid) and scoped("show: long-table", grid) or grid
end

local function colour(span)
  local property, code = (span.attributes.style or ""):match("^(.*color): (#%x+)$")
  if code then
    local call = property == "color" and "text" or "highlight"
    span.content:insert(1, pandoc.RawInline("typst", ('#%s(fill: rgb("%s"))['):format(call, code)))
    span.content:insert(pandoc.RawInline("typst", "];"))
    return span.content
  end
end

-- Pandoc still writes the names that Typst had for these symbols before 0.14.
local RENAMED = {
  ["%f[%a]sect%f[%A]"] = "inter",
  ["(%a)%.circle%f[%A]"] = "%1.o",
}

local function rename_symbols(math)
  if math.text:find("\\") then
    local written = pandoc.write(pandoc.Pandoc(pandoc.Plain(math)), "typst", { wrap_text = "none" })
    local renamed = written
    for old, new in pairs(RENAMED) do
      renamed = renamed:gsub(old, new)
    end
    if renamed ~= written then
      return pandoc.RawInline("typst", (renamed:gsub("%s+$", "")))
    end
  end
end

-- Typst would read these words as a list, a heading or an ellipsis, and pandoc lets some through.
local function quote(word)
  local text = word.text
  if text:find("^[-+/=]") or text:find("^%d+%.$") or text:find("...", 1, true) then
    return pandoc.RawInline("typst", '#"' .. text:gsub('[\\"]', "\\%0") .. '";')
  end
end

return {
  { Pandoc = mark_floats },
  { Div = unwrap, Math = rename_symbols, Span = colour, Str = quote, Table = table_rules },
}
