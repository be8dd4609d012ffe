; The installer. /S is silent, /AllUsers needs an administrator, and /D=FOLDER comes last.
!include common.nsh
!define MUI_ICON "${FILES}/nnsim-runtime/nnsim.ico"
!define MUI_UNICON "${MUI_ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\nnsim.exe"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\nnsim"
!include MUI2.nsh
OutFile "${SETUP}"
SetCompressor /SOLID lzma
BrandingText "nnsim ${VERSION}"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Scope

; It removes only what is ours by name, since the folder may hold the user's files too.
!macro RemoveProgram
  RMDir /r "$INSTDIR\nnsim-runtime"
  Delete "$INSTDIR\bin\nnsim.exe"
  RMDir "$INSTDIR\bin"
  Delete "$INSTDIR\nnsim.exe"
  Delete "$INSTDIR\LICENCES.txt"
!macroend

; A library that is in use cannot be opened for writing.
!macro RequireClosed
  ${Do}
    ${IfNot} ${FileExists} "$INSTDIR\nnsim-runtime\vcruntime140.dll"
      ${Break}
    ${EndIf}
    ClearErrors
    FileOpen $0 "$INSTDIR\nnsim-runtime\vcruntime140.dll" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL "nnsim is running, or only an administrator may change it. Save your work, close it, and try again." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro SetPath verb
  nsExec::Exec '"$INSTDIR\nnsim-runtime\python.exe" -I "$INSTDIR\nnsim-runtime\on_path.py" ${verb} $Scope "$INSTDIR\bin"'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

Function .onInit
  StrCpy $Scope user
  StrCpy $1 "$LOCALAPPDATA\Programs\nnsim"
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /AllUsers $0
  ${IfNot} ${Errors}
    StrCpy $Scope machine
    StrCpy $1 "$PROGRAMFILES64\nnsim"
    SetShellVarContext all
  ${EndIf}
  ${IfThen} $INSTDIR == "" ${|} ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation ${|}
  ${IfThen} $INSTDIR == "" ${|} StrCpy $INSTDIR $1 ${|}
FunctionEnd

Section
  !insertmacro RequireClosed
  !insertmacro RemoveProgram
  ClearErrors
  SetOutPath $INSTDIR
  File /r "${FILES}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  ${If} ${Errors}
    Abort "nnsim could not be written to $INSTDIR."
  ${EndIf}
  CreateShortcut /NoWorkingDir "$SMPROGRAMS\nnsim.lnk" "$INSTDIR\nnsim.exe"
  WriteRegStr SHCTX "Software\Classes\.nnsim" "" nnsim.document
  WriteRegStr SHCTX "Software\Classes\nnsim.document" "" "nnsim document"
  WriteRegStr SHCTX "Software\Classes\nnsim.document\DefaultIcon" "" "$INSTDIR\nnsim.exe,0"
  WriteRegStr SHCTX "Software\Classes\nnsim.document\shell\open\command" "" '"$INSTDIR\nnsim.exe" "%1"'
  WriteRegStr SHCTX "${ENTRY}" DisplayName nnsim
  WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${ENTRY}" DisplayIcon "$INSTDIR\nnsim.exe"
  WriteRegStr SHCTX "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr SHCTX "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
  WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
  !insertmacro SetPath add
  ${RefreshShellIcons}
SectionEnd

Section Uninstall
  StrCpy $Scope user
  ReadRegStr $0 HKLM "${ENTRY}" InstallLocation
  ${If} $0 == $INSTDIR
    StrCpy $Scope machine
    SetShellVarContext all
  ${EndIf}
  !insertmacro RequireClosed
  !insertmacro SetPath remove
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\nnsim.lnk"
  DeleteRegKey SHCTX "Software\Classes\nnsim.document"
  DeleteRegKey SHCTX "Software\Classes\.nnsim"
  DeleteRegKey SHCTX "${ENTRY}"
SectionEnd
