@echo off
setlocal DisableDelayedExpansion
if exist "%~dp0installer\start.bat" "%~dp0installer\start.bat" install %*
echo Right-click the ZIP file, choose Extract All, and open Install.bat in the new folder.
pause
exit /b 1
