--- Updates and indexes a source map, and highlights the lines that it maps the cursor line to.
local M = {}

local namespace = vim.api.nvim_create_namespace('spvls.source_map')

--- Maps a line of one buffer to the corresponding lines of the other. All are zero-based.
---@alias spvls.LineMap table<integer, integer[]>

--- The result of `spvls.showWgslDelta`.
---@class spvls.WgslDelta
---@field resultId? string
---@field isFull boolean whether it applies to an empty translation
---@field shift { start: integer, offset: integer }
---@field edits { start: integer, deleteCount: integer, lines: string[], sourceMap: integer[][] }[]
---@field moduleLines? integer[]

---@param source_map integer[][] its rows are modified
---@param delta spvls.WgslDelta
---@return integer[][]
function M.apply_delta(source_map, delta)
  local rows, shift = delta.isFull and {} or source_map, delta.shift
  for _, row in ipairs(shift.offset ~= 0 and rows or {}) do
    for index, line in ipairs(row) do
      row[index] = line >= shift.start and line + shift.offset or line
    end
  end
  for _, edit in ipairs(delta.edits) do
    local head = vim.list_extend(vim.list_slice(rows, 1, edit.start), edit.sourceMap)
    rows = vim.list_extend(head, rows, edit.start + edit.deleteCount + 1)
  end
  return rows
end

---@param source_map integer[][] for each WGSL line, the SPIR-V lines that it was translated from
---@return spvls.LineMap to_wgsl, spvls.LineMap to_spirv
function M.build_line_maps(source_map)
  local to_wgsl, to_spirv = {}, {}
  for index, spirv_lines in ipairs(source_map) do
    to_spirv[index - 1] = spirv_lines
    for _, line in ipairs(spirv_lines) do
      to_wgsl[line] = to_wgsl[line] or {}
      table.insert(to_wgsl[line], index - 1)
    end
  end
  return to_wgsl, to_spirv
end

---@param buf integer
function M.clear_highlights(buf)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
end

--- Highlights `lines` and moves the cursor to the last, since the others are its operands or its header.
---@param buf integer
---@param lines integer[]
function M.highlight_lines(buf, lines)
  M.clear_highlights(buf)
  -- After an edit that deletes lines, the source map is stale until the next translation.
  lines = vim.tbl_filter(function(line)
    return line < vim.api.nvim_buf_line_count(buf)
  end, lines)
  for _, line in ipairs(lines) do
    vim.api.nvim_buf_set_extmark(buf, namespace, line, 0, { line_hl_group = 'SpvlsCounterpart' })
  end
  local win = vim.fn.bufwinid(buf)
  if #lines > 0 and win ~= -1 and not vim.list_contains(lines, vim.fn.line('.', win) - 1) then
    vim.api.nvim_win_set_cursor(win, { vim.fn.max(lines) + 1, 0 })
  end
end

return M
