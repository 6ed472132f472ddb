linkPlaces();
showHeader();
showNotices();
showFindings();

const dependOnLibraries = [showStalls, showLeaks, showHops, ...makeTables(), showFlame, showMatrix];
const showAll = () => dependOnLibraries.forEach(show => show());
find("#show-libraries").onchange = showAll;
showAll();

listenToPointer();
listenToControls();
showTimeline(data.timelines[0]);
