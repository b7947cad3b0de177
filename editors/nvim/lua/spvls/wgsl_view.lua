--- :SpvShowWgsl: a read-only split with the module's WGSL, synchronized with edits and the cursor.
local server = require('spvls.server')
local source_map = require('spvls.source_map')

local M = {}

---@class spvls.WgslView
---@field source integer
---@field buf integer
---@field source_map integer[][]
---@field result_id? string that of the translation that `buf` had at `changedtick`
---@field changedtick? integer
---@field to_wgsl spvls.LineMap
---@field to_spirv spvls.LineMap
---@field module_lines? integer[] the first and last line of the module, in a file that can have several
---@field has_pending_request? boolean
---@field is_stale? boolean the source has changed since the pending request was sent
local View = {}
View.__index = View

--- Keyed by source buffer.
---@type table<integer, spvls.WgslView>
local views = {}

---@param source integer
---@return spvls.WgslView
function View.new(source)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = 'wipe'
  vim.bo[buf].filetype = 'wgsl'
  vim.bo[buf].undolevels = -1
  vim.bo[buf].modifiable = false
  vim.keymap.set('n', 'q', '<C-w>c', { buffer = buf, desc = 'Close the WGSL view' })
  local self = setmetatable({ source = source, buf = buf, source_map = {}, to_wgsl = {}, to_spirv = {} }, View)
  self:update_name()
  self:create_autocmds()
  return self
end

function View:update_name()
  local stem = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(self.source), ':t:r')
  vim.api.nvim_buf_set_name(self.buf, ('spvls://%d/%s.wgsl'):format(self.source, stem))
end

--- Gives the view's window to the current buffer, if that has SPIR-V. Otherwise closes the view once its source is
--- hidden, since it would appear to show the WGSL of the next file in that window.
function View:follow_current_buffer()
  if not self:is_open() then
    return
  end
  local current_buf, win = vim.api.nvim_get_current_buf(), vim.fn.bufwinid(self.buf)
  if win ~= -1 and server.has_spirv(current_buf) and not views[current_buf] and not vim.wo.diff then
    views[current_buf] = View.new(current_buf)
    vim.api.nvim_win_set_buf(win, views[current_buf].buf)
    views[current_buf]:refresh()
  elseif #vim.fn.win_findbuf(self.source) == 0 then
    vim.cmd.bwipeout(self.buf)
  end
end

function View:create_autocmds()
  local group = vim.api.nvim_create_augroup('spvls.wgsl_view.' .. self.buf, {})
  local function add_autocmd(events, options, callback)
    vim.api.nvim_create_autocmd(events, vim.tbl_extend('error', options, { group = group, callback = callback }))
  end
  for _, buf in ipairs({ self.source, self.buf }) do
    add_autocmd({ 'CursorMoved', 'CursorMovedI' }, { buffer = buf }, function()
      self:sync_cursor()
    end)
  end
  add_autocmd('CursorMoved', { buffer = self.source }, function()
    local line = vim.fn.line('.') - 1
    if self.module_lines and (line < self.module_lines[1] or line > self.module_lines[2]) then
      self:refresh()
    end
  end)
  add_autocmd('User', { pattern = 'SpvlsChecked' }, function(event)
    if event.data.buf == self.source then
      self:refresh()
    end
  end)
  add_autocmd('BufFilePost', { buffer = self.source }, function()
    self:update_name()
  end)
  add_autocmd({ 'BufEnter', 'BufWinLeave' }, {}, function()
    vim.schedule(function()
      self:follow_current_buffer()
    end)
  end)
  add_autocmd('BufWipeout', { buffer = self.buf }, function()
    views[self.source] = nil
    vim.api.nvim_del_augroup_by_id(group)
    if vim.api.nvim_buf_is_loaded(self.source) then
      source_map.clear_highlights(self.source)
    end
  end)
end

---@return boolean
function View:is_open()
  return views[self.source] == self
end

function View:sync_cursor()
  local current_buf = vim.api.nvim_get_current_buf()
  local line = vim.fn.line('.') - 1
  if current_buf == self.source then
    source_map.clear_highlights(self.source)
    source_map.highlight_lines(self.buf, self.to_wgsl[line] or {})
    if not self.to_wgsl[line] and next(self.to_wgsl) then
      self:highlight_uses(line)
    end
  elseif current_buf == self.buf and vim.api.nvim_buf_is_loaded(self.source) then
    source_map.clear_highlights(self.buf)
    source_map.highlight_lines(self.source, self.to_spirv[line] or {})
  end
end

--- A constant, variable or parameter that has no line of WGSL maps to the lines of its uses.
---@param line integer
function View:highlight_uses(line)
  local client = server.get_client(self.source)
  if not client then
    return
  end
  local params = { command = 'spvls.findUseLines', arguments = { vim.uri_from_bufnr(self.source), line } }
  client:request('workspace/executeCommand', params, function(_, uses)
    if self:is_open() and vim.api.nvim_get_current_buf() == self.source and vim.fn.line('.') - 1 == line then
      local wgsl_lines = {}
      for _, use in ipairs(uses or {}) do
        vim.list_extend(wgsl_lines, self.to_wgsl[use] or {})
      end
      source_map.highlight_lines(self.buf, wgsl_lines)
    end
  end, self.source)
end

---@param message string
---@return spvls.WgslDelta
local function build_error_delta(message)
  local lines = vim.split(message:gsub('[^\n]+', '// %0'), '\n')
  local rows = vim.tbl_map(function()
    return {}
  end, lines)
  local edit = { start = 0, deleteCount = 0, lines = lines, sourceMap = rows }
  return { isFull = true, shift = { start = 0, offset = 0 }, edits = { edit } }
end

--- Keeps at most one request pending, so that typing in a large module does not queue a translation per keystroke.
function View:refresh()
  local client = server.get_client(self.source)
  self.is_stale = self.has_pending_request
  if self.has_pending_request or not client then
    return
  end
  -- Edits do not apply to a buffer that something else has changed, as `:edit` does.
  local result_id = self.changedtick == vim.b[self.buf].changedtick and self.result_id or vim.NIL
  local arguments = { vim.uri_from_bufnr(self.source), server.get_cursor_line(self.source) or vim.NIL, result_id }
  local params = { command = 'spvls.showWgslDelta', arguments = arguments }
  self.has_pending_request = client:request('workspace/executeCommand', params, function(err, delta)
    self.has_pending_request = false
    if not self:is_open() then
      return
    end
    self:apply_delta(delta or build_error_delta(err.message))
    if self.is_stale then
      self:refresh()
    end
  end, self.source)
end

---@param delta spvls.WgslDelta
function View:apply_delta(delta)
  self.result_id, self.module_lines = delta.resultId, delta.moduleLines
  self.source_map = source_map.apply_delta(self.source_map, delta)
  self.to_wgsl, self.to_spirv = source_map.build_line_maps(self.source_map)
  vim.bo[self.buf].modifiable = true
  for _, edit in ipairs(delta.edits) do
    local stop = delta.isFull and -1 or edit.start + edit.deleteCount
    vim.api.nvim_buf_set_lines(self.buf, edit.start, stop, false, edit.lines)
  end
  -- An empty buffer still has one line, and an empty translation has no edit.
  vim.api.nvim_buf_set_lines(self.buf, #self.source_map, -1, false, {})
  vim.bo[self.buf].modifiable = false
  self.changedtick = vim.b[self.buf].changedtick
  self:sync_cursor()
end

---@param source integer
---@param line? integer zero-based; the line to move the cursor to, which the view then highlights
function M.open(source, line)
  if not server.require_client(source) then
    return
  end
  if line and line ~= vim.fn.line('.') - 1 then
    vim.fn.cursor(line + 1, 1)
  end
  views[source] = views[source] or View.new(source)
  local view = views[source]
  if vim.fn.bufwinid(view.buf) == -1 then
    vim.api.nvim_open_win(view.buf, false, { split = 'right' })
  end
  view:refresh()
end

return M
