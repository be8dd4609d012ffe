; nnsim.exe: it gives Python's windowless program our name and icon.
!include common.nsh
OutFile "${FILES}/nnsim.exe"
Icon "${FILES}/nnsim-runtime/nnsim.ico"
SilentInstall silent

Section
  ${GetParameters} $0
  ClearErrors
  Exec '"$EXEDIR\nnsim-runtime\pythonw.exe" -I -m nnsim $0'
  IfErrors 0 +2
    MessageBox MB_ICONSTOP "nnsim needs the folder nnsim-runtime beside it. Extract the whole zip first."
SectionEnd
