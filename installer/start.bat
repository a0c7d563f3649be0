@echo off
setlocal DisableDelayedExpansion
set "SCRIPT=%~dp0installer.py"
call :find
if not defined PYTHON call :offer
if not defined PYTHON echo Install Python 3.13 from python.org, then try again.& pause & exit /b 1
rem Uninstalling deletes this file and its folder, so leave the folder and never read on.
cd /d "%SystemRoot%" & "%PYTHON%" %WHICH% -I "%SCRIPT%" %* && (pause & exit 0) || (pause & exit 1)

:offer
choice /m "cdpchat needs Python. Install it for your account, with winget"
if not "%errorlevel%"=="1" exit /b
winget install --exact --id Python.Python.3.13 --source winget --scope user --accept-source-agreements

:find
rem The pinned packages need 3.11 to 3.15, in 64 bits. What the Store's Python writes to AppData, no other app sees.
set "PYTHON="
set "WHICH="
set "CHECK=import sys; sys.exit(sys.version_info[1] not in range(11, 16) or sys.maxsize == 2**31 - 1 or 'WindowsApps' in sys.base_prefix)"
for %%V in (313 314 312 311 315 313-arm64 314-arm64 312-arm64 311-arm64 315-arm64) do if not defined PYTHON if exist "%LOCALAPPDATA%\Programs\Python\Python%%V\python.exe" set "PYTHON=%LOCALAPPDATA%\Programs\Python\Python%%V\python.exe"
for %%V in (3.13 3.14 3.12 3.11 3.15) do if not defined PYTHON py.exe -%%V -I -c "%CHECK%" <nul >nul 2>&1 && set "PYTHON=py.exe" && set "WHICH=-%%V"
if not defined PYTHON python.exe -I -c "%CHECK%" <nul >nul 2>&1 && set "PYTHON=python.exe"
exit /b
