% A random graph of red and blue vertices.
blue(v2).
blue(v3).
blue(v5).
blue(v7).
blue(v8).
blue(v10).
blue(v12).
blue(v13).
blue(v14).
blue(v15).
blue(v18).
blue(v21).
blue(v23).
blue(v26).
blue(v28).
blue(v29).
blue(v31).
blue(v34).
blue(v35).
blue(v38).
blue(v43).
blue(v47).
blue(v48).
blue(v49).
blue(v53).
blue(v56).
blue(v58).
blue(v59).
blue(v60).
blue(v61).
blue(v62).
blue(v67).
blue(v69).
blue(v70).
blue(v73).
blue(v74).
blue(v75).
blue(v76).
blue(v79).
blue(v81).
blue(v82).
blue(v84).
blue(v85).
blue(v86).
blue(v88).
blue(v90).
blue(v92).
blue(v94).
blue(v97).
blue(v100).
blue(v101).
blue(v102).
blue(v103).
blue(v105).
blue(v106).
blue(v107).
blue(v108).
blue(v114).
blue(v115).
blue(v116).
blue(v117).
blue(v118).
blue(v119).
blue(v121).
blue(v124).
blue(v127).
blue(v128).
blue(v129).
blue(v130).
blue(v133).
blue(v136).
blue(v139).
blue(v140).
blue(v142).
blue(v145).
blue(v149).
blue(v150).
red(v1).
red(v4).
red(v6).
red(v9).
red(v11).
red(v16).
red(v17).
red(v19).
red(v20).
red(v22).
red(v24).
red(v25).
red(v27).
red(v30).
red(v32).
red(v33).
red(v36).
red(v37).
red(v39).
red(v40).
red(v41).
red(v42).
red(v44).
red(v45).
red(v46).
red(v50).
red(v51).
red(v52).
red(v54).
red(v55).
red(v57).
red(v63).
red(v64).
red(v65).
red(v66).
red(v68).
red(v71).
red(v72).
red(v77).
red(v78).
red(v80).
red(v83).
red(v87).
red(v89).
red(v91).
red(v93).
red(v95).
red(v96).
red(v98).
red(v99).
red(v104).
red(v109).
red(v110).
red(v111).
red(v112).
red(v113).
red(v120).
red(v122).
red(v123).
red(v125).
red(v126).
red(v131).
red(v132).
red(v134).
red(v135).
red(v137).
red(v138).
red(v141).
red(v143).
red(v144).
red(v146).
red(v147).
red(v148).
edge(v1, v3).
edge(v1, v33).
edge(v1, v41).
edge(v1, v47).
edge(v1, v68).
edge(v1, v85).
edge(v1, v115).
edge(v1, v123).
edge(v1, v126).
edge(v2, v39).
edge(v2, v130).
edge(v3, v87).
edge(v4, v5).
edge(v4, v6).
edge(v4, v34).
edge(v4, v35).
edge(v4, v51).
edge(v5, v69).
edge(v5, v89).
edge(v5, v94).
edge(v5, v99).
edge(v5, v122).
edge(v5, v131).
edge(v5, v137).
edge(v5, v146).
edge(v6, v15).
edge(v6, v52).
edge(v6, v80).
edge(v6, v101).
edge(v7, v101).
edge(v8, v17).
edge(v8, v22).
edge(v8, v33).
edge(v8, v64).
edge(v8, v65).
edge(v8, v103).
edge(v9, v33).
edge(v9, v80).
edge(v10, v65).
edge(v10, v78).
edge(v11, v35).
edge(v11, v70).
edge(v11, v71).
edge(v11, v103).
edge(v11, v142).
edge(v12, v38).
edge(v12, v51).
edge(v12, v76).
edge(v12, v135).
edge(v13, v47).
edge(v13, v72).
edge(v13, v106).
edge(v13, v141).
edge(v13, v143).
edge(v14, v27).
edge(v14, v89).
edge(v15, v22).
edge(v15, v47).
edge(v15, v144).
edge(v16, v34).
edge(v16, v124).
edge(v16, v128).
edge(v16, v143).
edge(v17, v29).
edge(v17, v96).
edge(v17, v122).
edge(v18, v68).
edge(v18, v117).
edge(v19, v55).
edge(v19, v66).
edge(v19, v77).
edge(v19, v81).
edge(v19, v101).
edge(v19, v109).
edge(v20, v38).
edge(v20, v54).
edge(v20, v65).
edge(v20, v93).
edge(v20, v98).
edge(v20, v130).
edge(v21, v53).
edge(v21, v94).
edge(v22, v57).
edge(v22, v60).
edge(v22, v68).
edge(v22, v80).
edge(v22, v89).
edge(v22, v103).
edge(v22, v118).
edge(v22, v122).
edge(v23, v37).
edge(v23, v67).
edge(v23, v72).
edge(v23, v86).
edge(v24, v45).
edge(v24, v56).
edge(v24, v68).
edge(v24, v82).
edge(v24, v135).
edge(v24, v149).
edge(v25, v57).
edge(v26, v29).
edge(v26, v56).
edge(v26, v130).
edge(v27, v57).
edge(v27, v59).
edge(v27, v93).
edge(v27, v135).
edge(v28, v58).
edge(v28, v115).
edge(v28, v124).
edge(v28, v134).
edge(v29, v62).
edge(v29, v72).
edge(v31, v81).
edge(v31, v100).
edge(v31, v101).
edge(v31, v102).
edge(v31, v120).
edge(v31, v122).
edge(v32, v78).
edge(v32, v107).
edge(v32, v117).
edge(v33, v44).
edge(v33, v65).
edge(v33, v93).
edge(v34, v69).
edge(v34, v109).
edge(v34, v131).
edge(v34, v137).
edge(v34, v141).
edge(v36, v104).
edge(v36, v112).
edge(v36, v115).
edge(v36, v116).
edge(v36, v120).
edge(v36, v130).
edge(v36, v141).
edge(v37, v45).
edge(v37, v65).
edge(v37, v107).
edge(v37, v135).
edge(v38, v122).
edge(v39, v40).
edge(v39, v73).
edge(v39, v74).
edge(v39, v120).
edge(v39, v135).
edge(v39, v138).
edge(v40, v90).
edge(v40, v94).
edge(v40, v100).
edge(v41, v44).
edge(v41, v69).
edge(v42, v43).
edge(v42, v58).
edge(v42, v68).
edge(v42, v111).
edge(v46, v70).
edge(v46, v112).
edge(v47, v70).
edge(v47, v113).
edge(v48, v118).
edge(v49, v64).
edge(v49, v81).
edge(v49, v132).
edge(v50, v55).
edge(v50, v63).
edge(v50, v89).
edge(v50, v100).
edge(v51, v87).
edge(v51, v88).
edge(v51, v92).
edge(v52, v64).
edge(v52, v71).
edge(v52, v80).
edge(v52, v123).
edge(v52, v141).
edge(v52, v144).
edge(v53, v60).
edge(v53, v75).
edge(v53, v124).
edge(v54, v97).
edge(v54, v100).
edge(v55, v75).
edge(v56, v59).
edge(v56, v92).
edge(v57, v141).
edge(v58, v67).
edge(v59, v121).
edge(v59, v150).
edge(v60, v94).
edge(v60, v146).
edge(v61, v68).
edge(v61, v141).
edge(v62, v78).
edge(v62, v95).
edge(v62, v110).
edge(v62, v129).
edge(v63, v73).
edge(v63, v81).
edge(v63, v83).
edge(v63, v122).
edge(v63, v126).
edge(v64, v69).
edge(v64, v70).
edge(v64, v115).
edge(v64, v130).
edge(v65, v75).
edge(v66, v77).
edge(v66, v85).
edge(v67, v84).
edge(v67, v104).
edge(v67, v121).
edge(v67, v134).
edge(v67, v146).
edge(v68, v93).
edge(v68, v94).
edge(v69, v116).
edge(v69, v125).
edge(v70, v87).
edge(v71, v110).
edge(v72, v118).
edge(v72, v129).
edge(v72, v148).
edge(v73, v88).
edge(v74, v123).
edge(v74, v125).
edge(v74, v133).
edge(v75, v118).
edge(v75, v126).
edge(v76, v132).
edge(v77, v78).
edge(v78, v104).
edge(v78, v138).
edge(v78, v146).
edge(v79, v106).
edge(v79, v130).
edge(v79, v136).
edge(v84, v87).
edge(v84, v114).
edge(v84, v127).
edge(v84, v133).
edge(v85, v133).
edge(v85, v141).
edge(v86, v98).
edge(v86, v116).
edge(v87, v108).
edge(v87, v142).
edge(v88, v143).
edge(v89, v97).
edge(v90, v115).
edge(v91, v118).
edge(v96, v110).
edge(v97, v116).
edge(v98, v130).
edge(v99, v103).
edge(v99, v106).
edge(v100, v101).
edge(v101, v114).
edge(v101, v140).
edge(v102, v119).
edge(v102, v125).
edge(v104, v132).
edge(v106, v135).
edge(v107, v121).
edge(v107, v142).
edge(v108, v129).
edge(v108, v140).
edge(v109, v122).
edge(v110, v116).
edge(v110, v132).
edge(v111, v115).
edge(v111, v127).
edge(v112, v131).
edge(v112, v136).
edge(v113, v118).
edge(v115, v129).
edge(v116, v126).
edge(v116, v131).
edge(v116, v144).
edge(v118, v127).
edge(v119, v120).
edge(v120, v136).
edge(v122, v135).
edge(v123, v137).
edge(v124, v143).
edge(v125, v128).
edge(v128, v129).
edge(v129, v136).
edge(v129, v138).
edge(v130, v132).
edge(v130, v135).
edge(v130, v142).
edge(v132, v147).
edge(v133, v150).
edge(v135, v150).
edge(v136, v143).
edge(v136, v150).
edge(v141, v142).

edge(X, Y) :- edge(Y, X).
