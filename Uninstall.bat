@echo off
setlocal DisableDelayedExpansion
if exist "%~dp0installer\start.bat" "%~dp0installer\start.bat" uninstall %*
echo Right-click the ZIP file, choose Extract All, and open Uninstall.bat in the new folder.
pause
exit /b 1
