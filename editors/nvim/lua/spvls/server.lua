--- Access to spvls, as the language server of a buffer and as a command-line tool.
local M = {}

M.TIMEOUT_MS = 10000
M.INSTALL_HINT = 'Run `pip install .` in a clone of spvls, or configure its path: see :help spvls-setup'

---@param message string
function M.report_error(message)
  vim.notify('spvls: ' .. message, vim.log.levels.ERROR)
end

--- Returns the configured server command, without `--stdio`, followed by the arguments.
---@param ... string
---@return string[]? command nil if the executable is not found
function M.build_command(...)
  local cmd = vim.lsp.config.spvls.cmd
  if type(cmd) ~= 'table' or vim.fn.executable(cmd[1]) == 0 then
    return nil
  end
  local command = vim.tbl_filter(function(argument)
    return argument ~= '--stdio'
  end, cmd)
  return vim.list_extend(command, { ... })
end

function M.warn_if_missing()
  if not M.build_command() then
    vim.notify_once('spvls was not found. ' .. M.INSTALL_HINT, vim.log.levels.WARN)
  end
end

---@param buf integer
---@return vim.lsp.Client?
function M.get_client(buf)
  return vim.lsp.get_clients({ name = 'spvls', bufnr = buf })[1]
end

---@param buf integer
---@return boolean
function M.has_spirv(buf)
  return vim.bo[buf].filetype == 'spvasm' or vim.b[buf].spvls_is_host == true
end

--- Returns the zero-based cursor line of `buf`, which selects the module in a file that has several.
---@param buf integer
---@return integer
function M.get_cursor_line(buf)
  local win = vim.api.nvim_get_current_buf() == buf and 0 or vim.fn.bufwinid(buf)
  return win == -1 and 0 or vim.api.nvim_win_get_cursor(win)[1] - 1
end

--- Returns the client of `buf`, or reports an error.
--- Waits for a server that is starting, so that `nvim +SpvShowWgsl shader.spvasm` works.
---@param buf integer
---@return vim.lsp.Client?
function M.require_client(buf)
  if not M.has_spirv(buf) then
    return M.report_error('This buffer is not SPIR-V assembly')
  end
  if M.build_command() then
    vim.wait(M.TIMEOUT_MS, function()
      return M.get_client(buf) ~= nil
    end, 20)
  end
  return M.get_client(buf) or M.report_error('The server is not running: see :checkhealth spvls')
end

--- Sends `workspace/executeCommand`, with the URI of `buf` as the first argument.
---@param buf integer
---@param command string
---@param arguments any[] the remaining arguments
---@param on_result? fun(result: any) not called on failure, which is reported to the user
function M.execute_command(buf, command, arguments, on_result)
  local client = M.require_client(buf)
  if not client then
    return
  end
  local params = { command = command, arguments = { vim.uri_from_bufnr(buf), unpack(arguments) } }
  client:request('workspace/executeCommand', params, function(err, result)
    if err then
      M.report_error(err.message)
    elseif on_result and vim.api.nvim_buf_is_loaded(buf) then
      on_result(result)
    end
  end, buf)
end

return M
