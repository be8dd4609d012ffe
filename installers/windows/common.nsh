Target amd64-unicode
RequestExecutionLevel user
ManifestDPIAware true
Name nnsim
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName nnsim
VIAddVersionKey FileDescription nnsim
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "MIT licence"
!include FileFunc.nsh
