--- :SpvShowCfg: a function's control-flow graph as a location list, with an entry for each block.
local server = require('spvls.server')

local M = {}

---@class spvls.Edge
---@field from string
---@field to string
---@field kind 'branch'|'merge'|'continue'
---@field label? string

---@param edge spvls.Edge
---@return string
local function format_edge(edge)
  local caption = edge.kind ~= 'branch' and edge.kind or edge.label or ''
  return vim.trim(('%s → %s'):format(caption, edge.to))
end

--- Returns, by one-based block index, a bar for each enclosing construct and the kind of each that the block begins.
---@param constructs { kind: string, parent: integer|vim.NIL, entry: integer, blocks: integer[] }[] zero-based indices
---@return table<integer, string>
local function get_nesting_prefixes(constructs)
  local bars, prefixes = {}, {}
  for index, construct in ipairs(constructs) do
    local outer_bars = bars[construct.parent] or ''
    bars[index - 1] = outer_bars .. '│ '
    local entry_prefix = ('%s┌ %s: '):format(prefixes[construct.entry + 1] or outer_bars, construct.kind)
    for _, block in ipairs(construct.blocks) do
      prefixes[block + 1] = bars[index - 1]
    end
    prefixes[construct.entry + 1] = entry_prefix
  end
  return prefixes
end

---@param buf integer
---@param line integer zero-based
function M.open(buf, line)
  local win = vim.api.nvim_get_current_win()
  server.execute_command(buf, 'spvls.showCfg', { line }, function(graph)
    local edges_by_block = vim.defaulttable()
    for _, edge in ipairs(graph.edges) do
      table.insert(edges_by_block[edge.from], format_edge(edge))
    end
    local prefixes = get_nesting_prefixes(graph.constructs)
    local items = {}
    for index, block in ipairs(graph.blocks) do
      local edges = table.concat(edges_by_block[block.id], ', ') .. (block.reachable and '' or ' (unreachable)')
      items[index] = { bufnr = buf, lnum = block.line + 1, module = block.id, text = (prefixes[index] or '') .. edges }
    end
    if vim.api.nvim_win_is_valid(win) then
      vim.fn.setloclist(win, {}, ' ', { title = 'Blocks of ' .. graph['function'], items = items })
      vim.api.nvim_set_current_win(win)
      vim.cmd.lopen()
    end
  end)
end

return M
