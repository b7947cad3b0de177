--- :SpvCompare: two modules in diff mode, as listings in which corresponding ids have the same name.
local server = require('spvls.server')

local M = {}

--- Shows `text` in the current window.
---@param text string
---@param path string the file that it was derived from
---@param language 'spvasm'|'wgsl'
---@param client vim.lsp.Client?
local function show_listing(text, path, language, client)
  local buf = vim.api.nvim_create_buf(false, true)
  -- The server reports no diagnostics for this scheme. The buffer number makes the name unique.
  local name = vim.fs.basename(path):gsub('%.spvasm$', '')
  vim.api.nvim_buf_set_name(buf, ('spvls-diff://%d/%s.%s'):format(buf, name, language))
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(text, '\n', { trimempty = true }))
  vim.api.nvim_win_set_buf(0, buf)
  local options = vim.bo[buf]
  options.bufhidden = 'wipe'
  options.modifiable = false
  options.filetype = language
  -- vim.lsp.enable skips scratch buffers.
  if client and language == 'spvasm' then
    vim.lsp.buf_attach_client(buf, client.id)
  end
  vim.cmd.diffthis()
end

--- Opens a tab page with the module of `buf` on the left and that of `path` on the right, at the cursor's instruction.
---@param buf integer
---@param path string
---@param language 'spvasm'|'wgsl'
function M.open(buf, path, language)
  local arguments = { vim.uri_from_fname(vim.fn.fnamemodify(path, ':p')), language, server.get_cursor_line(buf) }
  server.execute_command(buf, 'spvls.compare', arguments, function(comparison)
    local client = server.get_client(buf)
    vim.cmd('tab split')
    show_listing(comparison.new, path, language, client)
    vim.cmd('leftabove vsplit')
    show_listing(comparison.old, vim.api.nvim_buf_get_name(buf), language, client)
    if type(comparison.cursorLines) == 'table' then
      vim.fn.cursor(comparison.cursorLines[1] + 1, 1)
      -- Diff mode folds the unchanged lines.
      vim.cmd('normal! ^zvzz')
    end
  end)
end

return M
