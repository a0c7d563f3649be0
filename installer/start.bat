@echo off
setlocal DisableDelayedExpansion
set "SCRIPT=%~dp0installer.py"
call :find
if not defined PYTHON call :offer
if not defined PYTHON echo Install Python 3.13 from python.org, then try again.& pause & exit /b 1
rem Uninstalling deletes this file and its folder, so leave the folder and never read on.
cd /d "%SystemRoot%" & "%PYTHON%" -I "%SCRIPT%" %* && (pause & exit 0) || (pause & exit 1)

:offer
choice /m "cdpchat needs Python. Install it for your account, with winget"
if not "%errorlevel%"=="1" exit /b
winget install --exact --id Python.Python.3.13 --source winget --scope user --accept-source-agreements

:find
rem The pinned packages need 3.11 to 3.13. What the Store's Python writes to AppData, no other app sees.
set "PYTHON="
set "CHECK=import sys; sys.exit(sys.version_info[1] not in range(11, 14) or 'WindowsApps' in sys.base_prefix)"
for %%V in (313 312 311) do if not defined PYTHON if exist "%LOCALAPPDATA%\Programs\Python\Python%%V\python.exe" set "PYTHON=%LOCALAPPDATA%\Programs\Python\Python%%V\python.exe"
for %%P in (py.exe python.exe) do if not defined PYTHON %%P -I -c "%CHECK%" <nul >nul 2>&1 && set "PYTHON=%%P"
exit /b
