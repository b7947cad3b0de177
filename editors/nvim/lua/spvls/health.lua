--- :checkhealth spvls
local server = require('spvls.server')

local M = {}

local function check_executable()
  local command = server.build_command('--version')
  if not command then
    vim.health.error('Not found: ' .. vim.inspect(vim.lsp.config.spvls.cmd), server.INSTALL_HINT)
    return
  end
  local result = vim.system(command, { text = true }):wait(30000)
  if result.code == 0 then
    vim.health.ok(('%s, at %s'):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(('`%s` failed: %s'):format(table.concat(command, ' '), result.stderr), server.INSTALL_HINT)
  end
end

local function check_buffers()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) and server.has_spirv(buf) then
      local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ':~:.')
      if server.get_client(buf) then
        vim.health.ok(('Attached to %s (%s)'):format(name, vim.b[buf].spvls_status or 'checking'))
      elseif name == '' then
        vim.health.warn('Not attached to a buffer with no name', 'Save it as a .spvasm file.')
      else
        vim.health.warn('Not attached to ' .. name, 'See the log: :checkhealth vim.lsp')
      end
    end
  end
end

function M.check()
  vim.health.start('spvls')
  if vim.fn.has('nvim-0.11') == 0 then
    vim.health.error('Neovim 0.11 or later is required')
    return
  end
  check_executable()
  check_buffers()
end

return M
