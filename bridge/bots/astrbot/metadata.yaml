# AstrBot files the plugin's store under its author and name, so those two must never change.
name: astrbot_plugin_maidlink
author: maidlink
display_name: maidlink
desc: 车万女仆：查看、指挥女仆，和她说话 / Read, command and talk to Touhou Little Maid maids
version: 0.4.0
astrbot_version: ">=4.24.0"
