" Lexical highlighting. The server's semantic tokens refine it.
if exists('b:current_syntax')
  finish
endif

syntax match spvasmEnumerant /\<\w\+\>/
syntax match spvasmNumber /\S\@1<![-+!]\=\.\=\d[[:xdigit:]xXpP.+-]*\>/
syntax match spvasmOpcode /\<Op\u\w*/
syntax match spvasmId /%\w\+/
syntax match spvasmComment /;.*/ contains=@Spell
syntax region spvasmString start=/"/ skip=/\\./ end=/"/

" A string may hold a whole source file, so its start can be far above the window.
syntax sync match spvasmSync grouphere NONE /^\s*\%(%\w\+\s\+=\s\+\)\=Op\u/

highlight default link spvasmComment Comment
highlight default link spvasmEnumerant Constant
highlight default link spvasmId Identifier
highlight default link spvasmNumber Number
highlight default link spvasmOpcode Keyword
highlight default link spvasmString String

let b:current_syntax = 'spvasm'
