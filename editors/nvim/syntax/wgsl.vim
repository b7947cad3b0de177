" For the WGSL view: Neovim detects the filetype, but has no syntax file for it.
if exists('b:current_syntax')
  finish
endif

syntax keyword wgslKeyword alias break case const const_assert continue continuing default diagnostic discard else
syntax keyword wgslKeyword enable fn for if let loop override requires return struct switch var while
syntax keyword wgslBoolean true false
syntax match wgslCall /\<\h\w*\ze(/
syntax keyword wgslType array atomic bool f16 f32 i32 ptr sampler sampler_comparison u32
syntax match wgslType /\<\%(\%(vec[2-4]\|mat[2-4]x[2-4]\)[fhiu]\=\|texture_\w\+\)\>/
syntax match wgslNumber /\<\%(0[xX][[:xdigit:].]\+\%([pP][-+]\=\d\+\)\=\|\d[0-9.]*\%([eE][-+]\=\d\+\)\=\)[fhiu]\=/
syntax match wgslAttribute /@\w\+/
syntax match wgslComment +//.*+
syntax region wgslBlockComment start=+/\*+ end=+\*/+ contains=wgslBlockComment

highlight default link wgslAttribute PreProc
highlight default link wgslBlockComment Comment
highlight default link wgslBoolean Boolean
highlight default link wgslCall Function
highlight default link wgslComment Comment
highlight default link wgslKeyword Keyword
highlight default link wgslNumber Number
highlight default link wgslType Type

let b:current_syntax = 'wgsl'
