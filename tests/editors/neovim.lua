-- Drives Neovim through a turn and its reverts. Arguments: the set-up to load, and the file.
dofile(arg[1])
local file = arg[2]

local function wait(what, condition)
  assert(vim.wait(40000, condition, 10), ('no %s (status: %s)'):format(what, vim.g.undrift_status))
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), '\n')
end

local function on_disk()
  return assert(io.open(file, 'rb')):read('*a')
end

local function marked()
  local tokens = vim.tbl_map(function(d)
    return vim.api.nvim_buf_get_text(0, d.lnum, d.col, d.end_lnum, d.end_col, {})[1]
  end, vim.diagnostic.get(0))
  table.sort(tokens)
  return table.concat(tokens, ' ')
end

local function quick_fix(token)
  assert(vim.fn.search(token, 'w') > 0)
  vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.isPreferred end })
end

vim.cmd.edit(vim.fn.fnameescape(file))
wait('server', function() return vim.g.undrift_status == 'watching' end)
vim.cmd('Undrift startTurn ' .. vim.env.REQUEST)
wait('turn', function() return vim.g.undrift_status == 'assistant working' end)

assert(vim.system({ 'cp', vim.env.DRIFTED, file }):wait().code == 0)
wait('diagnostics', function() return marked() == '5.75 9' end)
vim.cmd('Undrift endTurn')
wait('count', function() return vim.g.undrift_status == '2 unrequested changes' end)

quick_fix('5.75')
wait('reload after the revert', function() return text():find('4.50', 1, true) and marked() == '9' end)
assert(not vim.bo.modified, 'a revert on disk left the buffer modified')
local after_first = on_disk()
assert(vim.uv.fs_copyfile(file, vim.env.AFTER_FIRST))

vim.api.nvim_buf_set_lines(0, 0, 0, true, { '# my note' })
quick_fix('9')
wait('revert in the buffer', function() return text():find('return 3', 1, true) end)
assert(on_disk() == after_first, 'a revert in an unsaved buffer wrote the file')
vim.cmd.write()
wait('clean status', function() return vim.g.undrift_status == 'clean' and marked() == '' end)
assert(vim.uv.fs_copyfile(file, vim.env.AFTER_SECOND))

vim.cmd('Undrift listChanges')
wait('list', function() return #vim.fn.getqflist() > 0 end)
local listed = vim.fn.getqflist()
assert(#listed == 1 and listed[1].text:match('^requested: Changed 10 to 100'), vim.inspect(listed))
vim.cmd.cfirst()
vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.title:match('^Revert') end })
wait('revert of the requested change', function() return not on_disk():find('/ 100', 1, true) end)
