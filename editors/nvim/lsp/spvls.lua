--- Adapts `handler` to the command of a code lens or code action, whose arguments are a URI and an optional line.
---@param handler fun(buf: integer, line?: integer)
local function wrap_document_command(handler)
  ---@param command lsp.Command
  ---@param context { bufnr: integer }
  return function(command, context)
    handler(context.bufnr, command.arguments[2] --[[@as integer?]])
  end
end

---@type vim.lsp.Config
return {
  cmd = { 'spvls' },
  filetypes = { 'spvasm', 'amber', 'c', 'cpp', 'markdown', 'objcpp', 'vkscript' },
  root_dir = require('spvls.hosts').wait_for_spirv,
  on_init = require('spvls.hosts').restrict_methods,
  on_exit = require('spvls.status').handle_exit,
  root_markers = { 'spvls.toml', '.git' },
  init_options = { status = true, views = true },
  handlers = { ['spvls/status'] = require('spvls.status').handle_notification },
  commands = {
    ['spvls.view.wgsl'] = wrap_document_command(require('spvls.wgsl_view').open),
    ['spvls.view.cfg'] = wrap_document_command(require('spvls.block_list').open),
    ['spvls.writeSpv'] = function(command, context)
      require('spvls.binary').write_binary(context.bufnr, nil, command.arguments[3] --[[@as integer?]])
    end,
  },
}
