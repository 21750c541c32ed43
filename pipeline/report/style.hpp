// The page's style sheet.
#pragma once

#include <string_view>

namespace forkscan::report {

inline constexpr std::string_view style_sheet = R"css(
:root { --ink: #1d2430; --soft: #566070; --line: #dde1e7; --blue: #2f6db5; --red: #b3321f; --green: #22703f }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 24px clamp(10px, 3vw, 32px) 48px; max-width: 1200px; color: var(--ink);
  background: #f5f6f8; font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
h1 { margin: 0; font-size: clamp(22px, 4vw, 30px); line-height: 1.2 }
h2 { margin: 32px 0 10px; font-size: 21px }
h3 { margin: 26px 0 6px; font-size: 17px }
h4 { margin: 0 0 6px; font-size: 15px }
p { margin: 4px 0 }
a { color: var(--blue) }
code { font: 12px/1.4 ui-monospace, monospace }
header p, .note, figcaption, dt { color: var(--soft) }
nav a { margin-right: 14px; white-space: nowrap }
.note, figcaption { font-size: 13px }
.card, details, .finding, .clean { margin: 10px 0; padding: 14px clamp(10px, 2vw, 20px); background: #fff;
  border: 1px solid var(--line); border-radius: 8px }
.finding { border-left: 5px solid var(--red) }
.finding h3 { margin: 0; font-size: 16px; font-weight: 400 }
.finding h3 strong { color: var(--red) }
.clean { border-left: 5px solid var(--green) }
.clean strong { color: var(--green) }
summary { cursor: pointer }
details[open] > summary { margin-bottom: 12px }
.flag { padding: 1px 8px; border-radius: 10px; background: #fbe6e2; color: var(--red); font-size: 13px;
  font-weight: 600; white-space: nowrap }
dl { display: grid; grid-template-columns: max-content minmax(0, 1fr); gap: 3px 18px; margin: 0 }
dt { grid-column: 1 }
dd { grid-column: 2; margin: 0 }
.grid, .maps { display: grid; gap: 22px 28px; margin-top: 10px }
.grid { grid-template-columns: repeat(auto-fill, minmax(min(290px, 100%), 1fr)) }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)) }
.maps { grid-template-columns: repeat(auto-fill, minmax(min(165px, 45%), 1fr)); gap: 12px }
.maps figcaption { padding-left: 8% }
figure { margin: 0; min-width: 0 }
svg { display: block; width: 100%; height: auto; max-width: 460px }
.absent { padding: 14px; border: 1px dashed #b9c0ca; border-radius: 6px; color: var(--soft) }
.chart text { font-size: 11.5px; fill: var(--soft) }
.rule { stroke: #e8ebef }
.axis { stroke: #7c8694 }
.bar, .win { fill: var(--blue); background: var(--blue) }
.rest { fill: #a9c3e2 }
.draw { fill: #c4c9d1; background: #c4c9d1 }
.loss { fill: #e08a3c; background: #e08a3c }
figcaption { margin-top: 4px }
figcaption i { display: inline-block; width: 10px; height: 10px; margin-right: 4px }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 3px 5px; border-bottom: 1px solid var(--line); text-align: right; overflow-wrap: normal }
th { color: var(--soft); font-weight: 600 }
th[scope=row], th:first-child { text-align: left }
th[scope=row] { color: var(--ink); font-weight: 400 }
.meter { background: linear-gradient(to right, #d9e6f5 var(--share), transparent 0) }
#sources table { font-size: 14px }
#sources th[scope=row] { overflow-wrap: anywhere }
#sources th, #sources td { padding: 5px }
li { margin: 4px 0 }
@media (max-width: 860px) { .wide { display: none } }
@media (max-width: 640px) {
  .pair table { font-size: 12px }
  .pair th, .pair td { padding: 3px }
  dl { display: block }
  dd { margin-bottom: 6px }
  dt { margin-top: 8px; font-size: 13px }
}
)css";

}  // namespace forkscan::report
