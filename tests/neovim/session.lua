-- One sitting at the editor. It uses Neovim's own commands, so that its client makes each request and applies each answer.

local function await(what, is_done)
  assert(vim.wait(60000, is_done, 10), "gave up waiting for " .. what)
end

local function expect(found, expected)
  assert(vim.deep_equal(found, expected), "expected " .. vim.inspect(expected) .. ", found " .. vim.inspect(found))
end

local function line(number)
  return vim.fn.getline(number)
end

local function go_to(number, text)
  vim.api.nvim_win_set_cursor(0, { number, line(number):find(text, 1, true) - 1 })
end

local function ask(method, params)
  params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), params or {})
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)))
  return assert(answer.result, vim.inspect(answer))
end

-- Puts the first completion whose label is `label` in the buffer.
local function complete(number, before, label)
  go_to(number, before)
  for _, item in ipairs(ask("completion").items) do
    if item.label == label then
      return vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
    end
  end
  error(label .. " is not offered")
end

local function session()
  vim.cmd("edit new.cw")
  vim.api.nvim_buf_set_lines(0, 0, -1, false, {
    "script Bell {",
    '  on Broken(what) { print("😀é {what}"); go Rin }',
    "  state Quiet { }",
    '  state Ringing { on Enter { print("😀"); print(@wol) } }',
    "}",
  })
  await("two errors", function() return #vim.diagnostic.get(0) == 2 end)
  local first = vim.diagnostic.get(0)[1]
  expect(line(first.lnum + 1):sub(first.col + 1, first.end_col), "Rin")

  complete(2, " }", "Ringing")
  complete(4, ") } }", "@wolf")
  expect(line(2), '  on Broken(what) { print("😀é {what}"); go Ringing }')
  await("no errors", function() return #vim.diagnostic.get(0) == 0 end)

  go_to(2, "Ringing")
  vim.lsp.buf.definition()
  await("the jump", function() return vim.fn.line(".") == 4 end)
  expect(vim.fn.expand("<cword>"), "Ringing")

  go_to(2, "Broken")
  assert(ask("hover").contents.value:find("Something has been smashed.", 1, true))
  expect(ask("documentSymbol")[1].children[3].name, "Ringing")
  local files = {}
  for _, place in ipairs(vim.lsp.util.locations_to_items(ask("references", { context = { includeDeclaration = true } }), "utf-16")) do
    expect(place.text:sub(place.col, place.col + 5), "Broken")
    files[vim.fn.fnamemodify(place.filename, ":t")] = true
  end
  assert(files["chest.cwg"] and files["new.cw"], vim.inspect(files))

  vim.lsp.buf.rename("Zerstört")
  await("the rename", function() return line(2):find("on Zerstört(what)", 1, true) ~= nil end)
  vim.cmd("silent wall")

  vim.api.nvim_buf_set_lines(0, 2, 3, false, { "state   Quiet{}  // 😀" })
  local format = vim.lsp.buf.format or function(options) vim.lsp.buf.formatting_sync(nil, options.timeout_ms) end
  format({ timeout_ms = 60000 })
  assert(line(3):find("^  state Quiet { ?} +// 😀$"), line(3))
end

local is_done, why = xpcall(session, debug.traceback)
if is_done then
  io.stdout:write("done")
  vim.cmd("qall!")
else
  io.stderr:write(why)
  vim.cmd("cquit")
end
