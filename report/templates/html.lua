-- What the web page needs beyond pandoc's own conversion.

local file = assert(io.open("pictures.json"))
local PICTURES = pandoc.json.decode(file:read("a"), false)
file:close()

local counts, numbers = { Figure = 0, Table = 0 }, {}

local function number(float)
  local first = float.caption.long[1]
  if first then
    counts[float.t] = counts[float.t] + 1
    numbers[float.identifier] = tostring(counts[float.t])
    first.content:insert(1, pandoc.Space())
    first.content:insert(1, pandoc.Strong(float.t .. " " .. counts[float.t] .. ":"))
  end
  return float
end

local function refer(link)
  if numbers[link.attributes.reference] then
    link.content = numbers[link.attributes.reference]
    return link
  end
end

local function embed(figure)
  local caption = pandoc.utils.stringify(figure.caption.long)
  return figure:walk({ Image = function(image) image.caption = caption:match("^[^:]*"); return image end })
end

local function picture(image)
  image.src = PICTURES[image.src] or error("nnet refuses the picture " .. image.src, 0)
  return image
end

-- A wide table scrolls by itself on a phone, while its caption wraps.
local function scrolling(grid)
  local caption, name = grid.caption.long, grid.identifier
  grid.caption, grid.identifier = { long = {} }, ""
  for i, column in ipairs(grid.colspecs) do
    grid.colspecs[i] = { column[1] }
  end
  local scroller = pandoc.Div(grid, { class = "scrolls", tabindex = "0" })
  return pandoc.Div({ pandoc.Div(caption, { class = "caption" }), scroller }, { id = name, class = "table" })
end

local function drop_marker(div)
  if div.classes[1] == "floating" or div.classes[1] == "pagebreak" then
    return {}
  end
end

-- A zero-width space would be copied along with a name or a command.
local function breaks(text, kind)
  local parts = pandoc.Inlines({})
  for part in (text .. "\u{200B}"):gmatch("(.-)\u{200B}") do
    parts:extend({ pandoc.RawInline("html", "<wbr>"), kind(part) })
  end
  parts:remove(1)
  return #parts > 1 and parts or nil
end

local function name_page(meta)
  meta.pagetitle = pandoc.utils.stringify(meta.title or "Report")
  return meta
end

return {
  { Figure = number, Table = number },
  { Div = drop_marker, Figure = embed, Link = refer, Table = scrolling },
  {
    Code = function(code) return breaks(code.text, pandoc.Code) end,
    Image = picture,
    Str = function(word) return breaks(word.text, pandoc.Str) end,
  },
  { Meta = name_page },
}
